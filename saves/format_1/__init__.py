"""Reading save format 1. The JSON files here are frozen: they describe the release, not today's classes."""
