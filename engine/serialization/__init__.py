"""The cattrs converter and text validation."""
