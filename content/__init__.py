"""The built-in pack and its loader."""
