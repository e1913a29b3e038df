"""The Rule of Cool system, by Andrew Diederich."""
