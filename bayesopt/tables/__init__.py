"""Reading and writing users' CSV and Excel files."""
