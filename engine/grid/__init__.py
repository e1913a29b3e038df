"""Bitboards, maps, terrain and pathfinding."""
