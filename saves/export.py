"""Export and import of saves, and writing of other files that the user owns."""

from pathlib import Path
from typing import Any

from engine.campaign.content import CampaignContent
from engine.campaign.state import JournalEntry
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from saves.campaigns import (
    CAMPAIGN_SAVE_KIND,
    CampaignSave,
    get_journal_damage_notices,
    read_campaign_content,
    serialize_campaign_content,
)
from saves.change_log import find_change_log_path, read_change_log
from saves.files import convert_os_errors, read_json, write_user_file
from saves.format import NewerFormatError, SaveError, SaveSummary, deserialize_fight, parse_save_envelope
from saves.format_1.verification import MissionOrderError
from saves.store import CHANGE_LOG_NOTICE, MAX_SAVE_NAME_LENGTH, SaveSlot, SaveStore, serialize_save


def write_new_file(path: Path, text: str) -> None:
    """Create `path` with `text`. Raise `SaveError` if it exists, and delete it if the write fails."""
    with convert_os_errors(f"{path} could not be written"):
        try:
            file = path.open("x", encoding="utf-8")
        except FileExistsError:
            raise SaveError(f"{path} already exists: choose another name") from None
        try:
            with file:
                file.write(text)
        except OSError:
            path.unlink()
            raise


def build_export_payload(
    slot: SaveSlot, notices: set[str] | None = None
) -> tuple[SaveSummary, dict[str, Any]]:
    """Return the summary and payload of `slot`, with a campaign's content and journal embedded.

    A notice is added to `notices` for each damaged file.
    """

    def embed_slot_files(summary: SaveSummary, payload: dict[str, Any]) -> tuple[SaveSummary, dict[str, Any]]:
        if summary.kind == CAMPAIGN_SAVE_KIND:
            content = read_campaign_content(slot.directory, notices)
            entries = CampaignSave.from_save_payload(slot, payload, content, notices=notices).read_journal()
            if notices is not None:
                notices.update(get_journal_damage_notices(entries))
            payload = payload | {
                "book": serialize_campaign_content(content),
                "journal": converter.unstructure(entries),
            }
        else:
            deserialize_fight(payload)
        return slot.apply_custom_save_name(summary), payload

    return slot.load_read_only(embed_slot_files, notices)


def export_save(slot: SaveSlot, path: Path, notices: set[str] | None = None) -> None:
    write_new_file(path, serialize_save(*build_export_payload(slot, notices)))


def import_save(store: SaveStore, path: Path, notices: set[str] | None = None) -> SaveSlot:
    """Import the file `path` into a new slot, which is created only if the whole file is valid.

    `notices` is passed to `parse_save_envelope`, and also receives a notice for a damaged change log.
    """
    try:
        with convert_os_errors(f"{path} could not be read"):
            deltas, is_log_damaged = read_change_log(find_change_log_path(path, document := read_json(path)))
            summary, payload = parse_save_envelope(document, notices, deltas)
        if is_log_damaged and notices is not None:
            notices.add(CHANGE_LOG_NOTICE)
        slot = store.create_slot(CAMPAIGN_SAVE_KIND if summary.kind == CAMPAIGN_SAVE_KIND else "skirmish")
        with slot.create_slot_directory_atomically() as directory:
            if summary.kind == CAMPAIGN_SAVE_KIND:
                payload["progress"]["journal"] = 0
                campaign_save = CampaignSave.from_save_payload(
                    SaveSlot(directory), payload, converter.structure(payload["book"], CampaignContent)
                )
                campaign_save.runner.unsaved_journal_entries += converter.structure(
                    payload["journal"], list[JournalEntry]
                )
                campaign_save.save_progress(*campaign_save.fight or ())
                campaign_save.slot.rename_slot(summary.name[:MAX_SAVE_NAME_LENGTH] or CAMPAIGN_SAVE_KIND)
            else:
                deserialize_fight(payload)
                SaveSlot(directory).save_payload(summary, payload)
    except (NewerFormatError, MissionOrderError) as error:
        raise SaveError(f"{path} cannot be imported: {error}") from None
    except STRUCTURE_ERRORS:
        raise SaveError(
            f"{path} is not an exported save, or was changed or damaged: export it again"
        ) from None
    return slot


def save_data_file(path: Path, text: str, *, mode_path: Path | None = None) -> None:
    """Create or replace a file of the data directory, such as a team file, with `write_user_file`."""
    with convert_os_errors(f"{path.name} could not be saved"):
        write_user_file(path, text, mode_path=mode_path)
