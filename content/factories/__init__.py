"""Conversion of library entries to combatants, scenarios and campaigns."""
