"""Encounter generation and scenario building."""
