"""Reloading the content packs while the game runs."""

from content.library import ContentError
from content.loading import packs
from tui.session.services import GameServices


def reload_packs(services: GameServices) -> None:
    """If a pack that was loaded is now invalid, raise `ContentError` and keep the current library."""
    old_library = services.options.library
    new_library = packs.reload_library(old_library)
    for message in new_library.skipped_pack_errors:
        if message not in old_library.skipped_pack_errors:
            raise ContentError(f"Not reloaded: {message}")
    services.set_library(new_library)
