"""Simulation experiments and their reports, shared by the command line and the Lab screen."""
