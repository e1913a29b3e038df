"""Save slots on disk. A slot is a directory that only one process at a time may write."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
lazy import secrets

from attrs import evolve, frozen
lazy from filelock import FileLock
lazy from platformdirs import user_data_path

from engine.serialization.converter import STRUCTURE_ERRORS, converter
from saves.format import (
    NewerFormatError,
    SaveError,
    SaveSummary,
    build_save_envelope,
    dump_compact_json,
    parse_save_envelope,
)
lazy from engine.serialization.player_text_validation import get_player_text_error
lazy from saves.change_log import (
    CHANGE_LOG_PATTERN,
    MIN_LOGGED_SAVE_BYTES,
    ChangeLogWriter,
    find_change_log_path,
    read_change_log,
)
lazy from saves.files import convert_os_errors, read_json, write_atomically
lazy from saves.format_1.verification import MissionOrderError

MAX_SAVE_NAME_LENGTH = 40
LOCK_TIMEOUT_SECONDS = 2
BACKUP_NOTICE = "The latest save was damaged, so this is its backup, from one decision earlier."
ORPHANED_LOG_NOTICE = "The logged decisions that followed the damaged save are lost with it."
CHANGE_LOG_NOTICE = "The log of this save's latest decisions is damaged, so play resumes before the damage."


class SlotOwnershipError(SaveError):
    """Another process has claimed, finished or deleted the slot since this one claimed it."""


def get_data_directory() -> Path:
    return Path(os.environ.get("REMNANT_HOME") or user_data_path("remnant-tactics", appauthor=False))


def serialize_save(summary: SaveSummary, payload: dict[str, Any]) -> str:
    return dump_compact_json(build_save_envelope(summary, payload))


def validate_slot_name(text: str) -> str:
    if error_message := get_player_text_error("a save's name", text, MAX_SAVE_NAME_LENGTH):
        raise SaveError(error_message)
    return text.strip()


class SaveSlot:
    """One save's directory. Loading it takes ownership, after which the previous owner's writes fail."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.id = directory.name
        self._live_path, self._backup_path = directory / "live.json", directory / "backup.json"
        self._owner_path, self._name_path = directory / "owner", directory / "name"
        self._token = secrets.token_hex(8)
        # The owner token that a load read but could not overwrite, if any.
        self._superseded_tokens: tuple[bytes | None, ...] = ()
        self._is_live_file_damaged = False  # the live file failed to load, and is not yet quarantined
        self._is_log_damaged = False  # the loaded file's log has a damaged line, and is not yet copied
        self._has_saved_state = False  # this object has loaded or written the state
        self._change_log: ChangeLogWriter | None = None
        self._current_log_path: Path | None = None  # the log of the file last loaded or written

    @contextmanager
    def _hold_slot_lock(self) -> Iterator[None]:
        self.directory.stat()  # FileLock would recreate a deleted directory
        with FileLock(self.directory / "lock", timeout=LOCK_TIMEOUT_SECONDS):
            yield

    @contextmanager
    def lock_for_writing(self) -> Iterator[None]:
        """Hold the lock. Raise `SlotOwnershipError` if this object no longer owns the slot."""
        try:
            if not self._has_saved_state:
                self.directory.mkdir(parents=True, exist_ok=True)
            with self._hold_slot_lock():
                self._check_slot_not_deleted()
                self._ensure_slot_ownership()
                yield
        except FileNotFoundError:
            self._check_slot_not_deleted()
            raise

    def save_payload(
        self,
        summary: SaveSummary,
        payload: dict[str, Any],
        write_extra_files: Callable[[], None] | None = None,
    ) -> None:
        """Write the live file, or append to its change log. The caller must not mutate `payload` afterwards.

        `write_extra_files` is called first, after the ownership check.
        """
        with convert_os_errors("the game could not be saved"), self.lock_for_writing():
            if write_extra_files:
                write_extra_files()
            change_log, self._change_log = self._change_log, None  # a failure makes the next write whole
            if change_log and change_log.remaining_bytes > 0 and self._live_path.exists():
                change_log.append_document_delta({"summary": converter.unstructure(summary), "game": payload})
            else:
                change_log = self._write_full_save_file(summary, payload)
            self._has_saved_state, self._change_log = True, change_log

    def _write_full_save_file(self, summary: SaveSummary, payload: dict[str, Any]) -> ChangeLogWriter | None:
        """Write the whole state. If it is large, return the writer for its later changes."""
        envelope = build_save_envelope(summary, payload)
        text, log_path = (
            dump_compact_json(envelope),
            find_change_log_path(self._live_path, envelope),
        )
        log_path.unlink(missing_ok=True)  # an identical state may have been saved before
        write_atomically(self._live_path, text, self._backup_path)
        for path in self._list_other_log_paths(self._current_log_path):  # that one is now the backup's
            path.unlink()
        self._current_log_path = log_path
        if len(text) < MIN_LOGGED_SAVE_BYTES:
            return None
        return ChangeLogWriter(log_path, {key: envelope[key] for key in ("summary", "game")}, len(text))

    def _list_other_log_paths(self, log_path: Path | None) -> list[Path]:
        return [path for path in self.directory.glob(CHANGE_LOG_PATTERN) if path != log_path]

    def _has_state_file(self) -> bool:
        """Unlike `Path.exists`, it raises `OSError` if the directory cannot be searched."""
        for path in (self._live_path, self._backup_path):
            with suppress(FileNotFoundError):
                path.stat()
                return True
        return False

    def _check_slot_not_deleted(self) -> None:
        if self._has_saved_state and not self._has_state_file():
            raise SlotOwnershipError(
                "this game has been finished or deleted somewhere else, so this copy can no longer save it"
            )

    def _read_owner_token(self) -> bytes | None:
        return self._owner_path.read_bytes() if self._owner_path.exists() else None

    def _ensure_slot_ownership(self) -> None:
        owner_token = self._read_owner_token()
        if owner_token == self._token.encode():
            return
        if owner_token not in self._superseded_tokens and (owner_token or self._has_state_file()):
            raise SlotOwnershipError(
                "this game has been opened somewhere else, so this copy can no longer save it"
            )
        self._take_slot_ownership()

    def quarantine_file(self, damaged_path: Path) -> None:
        """Rename `damaged_path`, so that its content is kept when a valid file replaces it."""
        damaged_path.replace(self.directory / f"damaged-{secrets.token_hex(4)}.json")

    def _take_slot_ownership(self) -> None:
        if self._is_live_file_damaged and self._live_path.exists():
            for path in self._list_other_log_paths(self._current_log_path):
                path.replace(path.with_name(f"damaged-{path.name}"))
            self.quarantine_file(self._live_path)
        if self._is_log_damaged and (log_path := self._current_log_path) and log_path.exists():
            shutil.copyfile(log_path, log_path.with_name(f"damaged-{log_path.name}"))  # its start is in use
        self._is_live_file_damaged = self._is_log_damaged = False
        write_atomically(self._owner_path, self._token)
        self._superseded_tokens = ()

    def load_and_claim_slot[T](
        self, deserialize: Callable[[SaveSummary, dict[str, Any]], T]
    ) -> tuple[T, str]:
        """Take ownership. Return the result of `deserialize`, and a notice for a backup or unverified file.

        If the directory is not writable, the load succeeds and the first successful save takes ownership.
        """
        with ExitStack() as exit_stack:
            with suppress(OSError):
                exit_stack.enter_context(self._hold_slot_lock())
            loaded, notices, self._current_log_path = self._read_live_or_backup_save(deserialize)
            self._change_log, self._is_log_damaged = None, CHANGE_LOG_NOTICE in notices
            self._is_live_file_damaged, self._has_saved_state = BACKUP_NOTICE in notices, True
            with suppress(OSError):
                self._superseded_tokens = (self._read_owner_token(),)
                self._take_slot_ownership()
        return loaded, " ".join(sorted(notices))

    def load_read_only[T](
        self, deserialize: Callable[[SaveSummary, dict[str, Any]], T], notices: set[str] | None = None
    ) -> T:
        """Like `load_and_claim_slot`, but without writing to any file. Notices are added to `notices`."""
        loaded, read_notices, _ = self._read_live_or_backup_save(deserialize)
        if notices is not None:
            notices |= read_notices
        return loaded

    def _read_live_or_backup_save[T](
        self, deserialize: Callable[[SaveSummary, dict[str, Any]], T]
    ) -> tuple[T, set[str], Path]:
        """Return the result of `deserialize`, any notices, and the path of the file's change log."""
        for path in (self._live_path, self._backup_path):
            notices = set[str]()
            try:
                log_path = find_change_log_path(path, document := read_json(path))
                deltas, is_log_damaged = read_change_log(log_path)
                loaded = deserialize(*parse_save_envelope(document, notices, deltas))
            except (NewerFormatError, MissionOrderError) as error:
                raise SaveError(f"the save {self.id} cannot be opened: {error}") from None
            except (OSError, *STRUCTURE_ERRORS):
                continue
            if path == self._backup_path and self._live_path.exists():
                notices.add(BACKUP_NOTICE)
                if self._list_other_log_paths(log_path):
                    notices.add(ORPHANED_LOG_NOTICE)
            if is_log_damaged:
                notices.add(CHANGE_LOG_NOTICE)
            return loaded, notices, log_path
        if not self.directory.exists():
            raise SaveError(f"the save {self.id} has been finished or deleted")
        raise SaveError(
            f"the save {self.id} is damaged and has no good backup; its files were left as they are"
        )

    def apply_custom_save_name(self, summary: SaveSummary) -> SaveSummary:
        """Return `summary` with the user's name for the slot, from a file that saving never writes."""
        with suppress(OSError, SaveError, *STRUCTURE_ERRORS):
            return evolve(summary, name=validate_slot_name(read_json(self._name_path)))
        return summary

    def rename_slot(self, name: str) -> None:
        text = json.dumps(validate_slot_name(name))
        with convert_os_errors("the save could not be renamed"), self._hold_slot_lock():
            write_atomically(self._name_path, text)

    def copy_to_slot(self, destination: SaveSlot, name: str) -> None:
        name = validate_slot_name(name)
        with destination.create_slot_directory_atomically() as directory, self._hold_slot_lock():
            shutil.copytree(
                self.directory,
                directory,
                ignore=shutil.ignore_patterns("owner", "lock", ".*"),
                dirs_exist_ok=True,
            )
            SaveSlot(directory).rename_slot(name)

    @contextmanager
    def create_slot_directory_atomically(self) -> Iterator[Path]:
        """Yield a hidden staging directory, which is renamed to `directory` if the block succeeds."""
        staging_directory = self.directory.with_name(f".{self.id}")
        try:
            with convert_os_errors("the save could not be copied"):
                staging_directory.mkdir(parents=True)
                yield staging_directory
                staging_directory.rename(self.directory)
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)

    def read_save_listing(self) -> SaveListing | None:
        modification_times = [
            path.stat().st_mtime for path in (self._live_path, self._backup_path) if path.exists()
        ]
        if not modification_times:
            return None
        for log_path in self.directory.glob(CHANGE_LOG_PATTERN):
            with suppress(FileNotFoundError):  # its owner may have just deleted it
                modification_times.append(log_path.stat().st_mtime)
        try:
            summary = self.apply_custom_save_name(self.load_read_only(lambda summary, _: summary))
            error_message = ""
        except SaveError as error:
            summary, error_message = SaveSummary("", self.id, "", team="", location=""), str(error)
        return SaveListing(
            self,
            summary,
            datetime.fromtimestamp(max(modification_times)).astimezone(),
            error_message=error_message,
        )

    def delete_slot_if_owned(self) -> None:
        """Delete a finished game's slot. Raise `SlotOwnershipError` if this object no longer owns it."""
        if self._has_saved_state or self.directory.exists():
            with convert_os_errors("the finished game's save could not be deleted"), self.lock_for_writing():
                self._delete_state_files()
            shutil.rmtree(self.directory, ignore_errors=True)

    def delete_slot_files(self) -> None:
        with convert_os_errors("the save could not be deleted"):
            with self._hold_slot_lock():
                self._delete_state_files()
            shutil.rmtree(self.directory)

    def _delete_state_files(self) -> None:
        """Delete the backup first, so that an interruption leaves either the latest state or no listing."""
        self._backup_path.unlink(missing_ok=True)
        self._live_path.unlink(missing_ok=True)
        self._has_saved_state = False


@frozen
class SaveListing:
    slot: SaveSlot
    summary: SaveSummary
    saved_at: datetime
    error_message: str


class SaveStore:
    def __init__(self, root: Path | None = None) -> None:
        self.root = root or get_data_directory()
        self._saves_directory = self.root / "saves"

    def create_slot(self, kind: str) -> SaveSlot:
        """Return a new slot with a random name, never user input. Nothing is written until its first save."""
        return SaveSlot(self._saves_directory / f"{kind}-{secrets.token_hex(4)}")

    def copy_slot(self, listing: SaveListing, name: str) -> SaveSlot:
        slot = self.create_slot(listing.slot.id.partition("-")[0])
        listing.slot.copy_to_slot(slot, name)
        return slot

    def list_saves(self) -> list[SaveListing]:
        """Return a listing for each slot, newest first."""
        directories = [path for path in self._saves_directory.glob("[!.]*") if path.is_dir()]
        listings = [
            listing for directory in directories if (listing := SaveSlot(directory).read_save_listing())
        ]
        return sorted(listings, key=lambda listing: listing.saved_at, reverse=True)
