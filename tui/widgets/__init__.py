"""Textual widgets and text layout. They import neither the screens nor the app."""
