"""Generation and scoring of candidate actions."""
