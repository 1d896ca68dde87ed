"""The `bayesopt-server` command."""
