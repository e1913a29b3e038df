"""The result of the latest attempt to save a game."""

from collections.abc import Callable

from attrs import define

from saves.format import SaveError
from saves.store import SlotOwnershipError


@define
class Autosave:
    """`is_on_disk` is true only if the game was loaded or written and no write has failed since.

    `error` is the message of the latest write's `SaveError`, or empty.
    `on_change` is called before and after each write.
    """

    is_on_disk: bool = False
    error: str = ""
    is_writing: bool = False
    game_name: str = ""
    on_change: Callable[[], None] = lambda: None

    def save_and_record_error(self, write: Callable[[], None]) -> None:
        """Call `write` and record its result. Any `SaveError` but `SlotOwnershipError` is caught."""
        self.is_on_disk, self.is_writing = False, True
        self.on_change()
        try:
            write()
        except SaveError as error:
            self.error, self.is_writing = str(error), False
            if isinstance(error, SlotOwnershipError):
                raise
        else:
            self.is_on_disk, self.error, self.is_writing = True, "", False
        finally:
            self.on_change()

    def clear_save_error(self) -> None:
        self.error = ""
        self.on_change()
