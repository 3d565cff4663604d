"""The `bidaf` command."""
