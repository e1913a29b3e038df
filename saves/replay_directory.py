"""The directory of saved replays, which can be listed without importing the engine."""

from contextlib import suppress
from pathlib import Path

REPLAYS_DIRECTORY = "replays"


def list_saved_replays(data_directory: Path) -> list[Path]:
    """Return the paths of the replays under `data_directory`, newest first."""
    with suppress(OSError):
        return sorted(
            (data_directory / REPLAYS_DIRECTORY).glob("*.json"), key=lambda path: -path.stat().st_mtime
        )
    return []
