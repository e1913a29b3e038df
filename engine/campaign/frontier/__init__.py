"""The generated campaign: a region, its weeks and jobs, a nemesis, vows and events."""
