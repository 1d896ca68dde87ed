"""The one conversion between records and messages, and between errors and status codes."""
