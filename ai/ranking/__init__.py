"""The learned parts of `tactician` and `veteran`: a ranker of candidate actions and a value function."""
