"""The `bayesopt` command."""
