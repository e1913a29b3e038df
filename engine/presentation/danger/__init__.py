"""Threats, paths and damage forecasts, as data. `report.DangerReport` is the entry point."""
