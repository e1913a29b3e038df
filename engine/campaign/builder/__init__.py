"""The team builder: its decisions, menus and random hero generator."""
