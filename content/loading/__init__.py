"""Reading, merging and editing pack files."""
