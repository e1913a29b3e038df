"""Colour palettes and glyphs."""
