"""File formats and storage for saves, exports and replays."""
