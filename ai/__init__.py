"""Policies, tactics and simulations for computer-controlled play."""
