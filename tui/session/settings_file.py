"""Reading and updating `settings.json` without losing any of its content."""

import json
import os
from copy import deepcopy
from itertools import chain, count
from pathlib import Path
from typing import Any

from engine.serialization.unicode_lookalikes import format_non_ascii_note
lazy from content.loading.toml_reader import normalize_toml_key
lazy from saves.files import write_user_file


class SettingsFile:
    """The file as it is on disk now. If it cannot be parsed, `values` is empty and `error` says why."""

    def __init__(self, path: Path) -> None:
        self._path, self._data, self._has_duplicate_keys = path, b"", False
        self.values: dict[str, Any] = {}
        self.error = ""
        try:
            self._data = path.read_bytes()
            values = (
                json.loads(self._data, object_pairs_hook=self._build_json_object)
                if self._data.strip()
                else {}
            )
            if not isinstance(values, dict):
                raise ValueError('write names and values in braces, like {"theme": "day"}')
            self.values = values
        except FileNotFoundError, NotADirectoryError:
            pass
        except json.JSONDecodeError as error:
            self.error = f"{error}{format_non_ascii_note(error.doc[error.pos : error.pos + 1])}"
        except (OSError, ValueError, RecursionError) as error:
            self.error = str(error)

    def _build_json_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        self._has_duplicate_keys |= len(dict(pairs)) < len(pairs)
        return dict(pairs)

    def apply_settings_changes(self, changes: dict[tuple[str, ...], Any]) -> None:
        """Set the value at each key path, under the key's existing spelling. None deletes the key."""
        for (*parents, name), value in changes.items():
            table = self.values
            for parent in parents:
                if not isinstance(table.get(key := _find_stored_key_spelling(table, parent)), dict):
                    table[key] = {}
                table = table[key]
            if value is None:
                table.pop(_find_stored_key_spelling(table, name), None)
            else:
                table[_find_stored_key_spelling(table, name)] = deepcopy(value)

    def write_settings_file(self, *, force_backup: bool) -> Path | None:
        """Write `values`. If that would lose content, back the file up and return the backup's path."""
        backup_path = None
        if self._path.is_file() and (force_backup or self.error or self._has_duplicate_keys):
            names = chain(["settings.bak"], (f"settings-{number}.bak" for number in count(2)))
            backup_path = next(path for path in map(self._path.with_name, names) if not os.path.lexists(path))
        text = json.dumps(self.values, indent=2, ensure_ascii=False) + "\n"
        text = text.encode(errors="backslashreplace").decode()  # a lone surrogate stays a JSON escape
        if b"\r\n" in self._data:
            text = text.replace("\n", "\r\n")
        write_user_file(self._path, text, backup_path)
        return backup_path


def _find_stored_key_spelling(table: dict[str, Any], name: str) -> str:
    """Return the last spelling of `name` in `table`, which is the one that takes effect."""
    return next((key for key in reversed(table) if normalize_toml_key(key) == name), name)
