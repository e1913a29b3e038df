"""AI tactics for Test Chamber."""
