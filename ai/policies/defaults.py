"""The name of the default policy, apart from the registry so that it imports no policy."""

DEFAULT_POLICY = "tactician"
