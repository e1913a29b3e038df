"""Checks on pack fields, entries and stories."""
