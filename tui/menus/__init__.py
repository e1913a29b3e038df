"""Menu builders and menu navigation, shared by the screens and `--plain`."""
