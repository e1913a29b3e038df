"""Automated fights and campaigns, and their statistics."""
