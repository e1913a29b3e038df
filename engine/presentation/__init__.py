"""Menus, log text and status panels, as data."""
