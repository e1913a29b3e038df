"""A campaign's slot.

The content is written once and the journal is append-only, so the cost of a save does not grow with play.
"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from attrs import Factory, define, evolve, field, frozen
from cattrs import override

from engine.campaign.challenge_level import format_challenge_label
from engine.campaign.content import CampaignContent
from engine.campaign.runner import CampaignRunner
from engine.campaign.state import CampaignState, JournalEntry
from engine.runner import FightRunner
from engine.serialization.converter import STRUCTURE_ERRORS, converter
from saves.files import convert_os_errors, read_json, write_atomically
from saves.format import (
    DefaultAnswers,
    NewerFormatError,
    SaveError,
    SaveSummary,
    SessionState,
    deserialize_fight,
    parse_save_envelope,
    restore_seeded_dice,
    serialize_fight,
)
from saves.journal_file import (
    DAMAGED_ENTRY,
    JOURNAL,
    TRUNCATED_ENTRY,
    JournalExtent,
    append_journal_lines,
    compute_lines_checksum,
    decode_journal_entry,
    encode_journal_entry,
    read_journal_lines,
)
from saves.store import SaveSlot, serialize_save

CAMPAIGN_SAVE_KIND = "campaign"
MAX_SAVED_LEVEL = 10_000  # unreachable in play; a larger, corrupt value would hang the next fight
CONTENT_FILE_NAMES = ("book.json", "book-backup.json")
CONTENT_DAMAGED_NOTICE = (
    f"{CONTENT_FILE_NAMES[0]} is damaged, so the story was read from {CONTENT_FILE_NAMES[1]}."
)
BOOK_BACKUP_DAMAGED = f"{CONTENT_FILE_NAMES[1]} is damaged, but {CONTENT_FILE_NAMES[0]} is intact."
JOURNAL_DAMAGED = f"{JOURNAL} has damaged lines: a note in the journal marks each lost entry."
JOURNAL_TRUNCATED = f"{JOURNAL} was cut short, so the journal has lost some entries."
# Most story fields have their default value, and omitting them makes loading faster.
_compact_converter = converter.copy(omit_if_default=True)


@frozen
class CampaignProgress:
    """The mutable part of a campaign save.

    The first `journal_line_count` lines of the journal file belong to this state. If they match
    `journal_checksum`, a load does not parse them. `default_answers` are those at the end of the last fight.
    """

    campaign: CampaignState
    seed: int
    roll_count: Annotated[int, override(rename="rolls")]
    journal_line_count: Annotated[int, override(rename="journal")]
    default_answers: Annotated[DefaultAnswers, override(rename="habits")]
    journal_checksum: int = 0


def serialize_campaign_content(content: CampaignContent) -> Any:
    return _compact_converter.unstructure(content)


def read_campaign_content(directory: Path, notices: set[str] | None = None) -> CampaignContent:
    """Read the first copy that matches its checksum. Add a notice to `notices` for a damaged copy."""
    notices = set() if notices is None else notices
    primary_path, backup_path = (directory / name for name in CONTENT_FILE_NAMES)

    def read_copy(path: Path, copy_notices: set[str] | None = None) -> CampaignContent:
        return converter.structure(
            parse_save_envelope(read_json(path), copy_notices)[1]["book"], CampaignContent
        )

    read_errors = (OSError, NewerFormatError, *STRUCTURE_ERRORS)
    with suppress(*read_errors):
        content = read_copy(primary_path)
        try:
            if primary_path.read_bytes() != backup_path.read_bytes():
                parse_save_envelope(read_json(backup_path))
        except read_errors:
            notices.add(BOOK_BACKUP_DAMAGED)
        return content
    with suppress(*read_errors):
        content = read_copy(backup_path)
        notices.add(CONTENT_DAMAGED_NOTICE)
        return content
    with suppress(*read_errors):  # neither copy is verified, but a reordered one may still be usable
        return read_copy(primary_path, notices)
    content = read_copy(backup_path, notices)
    notices.add(CONTENT_DAMAGED_NOTICE)
    return content


def get_journal_damage_notices(entries: list[JournalEntry]) -> set[str]:
    notices = {DAMAGED_ENTRY: JOURNAL_DAMAGED, TRUNCATED_ENTRY: JOURNAL_TRUNCATED}
    return {notice for entry, notice in notices.items() if entry in entries}


@define(eq=False)
class CampaignSave:
    """A campaign and its slot. `fight` is the fight that was in progress when the slot was loaded.

    Call `save_progress` after every decision, before its result is displayed.
    """

    slot: SaveSlot
    runner: CampaignRunner
    fight: tuple[FightRunner, SessionState] | None = None
    default_answers: DefaultAnswers = Factory(dict)
    _journal_extent: JournalExtent = Factory(JournalExtent)
    _damaged_content_files: list[str] = field(factory=list, init=False)  # not yet quarantined
    # The roll count and the serialized progress at the start of the current fight, which does not change it.
    _cached_progress: tuple[int, dict[str, Any]] | None = field(default=None, init=False)

    @classmethod
    def load_from_slot(cls, slot: SaveSlot) -> tuple[CampaignSave, str]:
        """Load and claim `slot`. Return the save and a notice, which is empty unless a file was damaged."""
        notices = set[str]()

        def deserialize_campaign(_: SaveSummary, payload: dict[str, Any]) -> CampaignSave:
            notices.clear()
            return cls.from_save_payload(
                slot, payload, read_campaign_content(slot.directory, notices), notices=notices
            )

        campaign_save, notice = slot.load_and_claim_slot(deserialize_campaign)
        for name, content_notice in zip(
            CONTENT_FILE_NAMES, (CONTENT_DAMAGED_NOTICE, BOOK_BACKUP_DAMAGED), strict=True
        ):
            if content_notice in notices:
                campaign_save._damaged_content_files.append(name)
                with suppress(SaveError):  # the next save tries again
                    with convert_os_errors(f"{name} could not be repaired"), slot.lock_for_writing():
                        campaign_save._write_campaign_content_copies()
                    notices.remove(content_notice)
                    notices.add(f"{content_notice} The damaged copy has been replaced.")
        return campaign_save, " ".join(
            [notice, *sorted(extra for extra in notices if extra not in notice)]
        ).strip()

    @classmethod
    def from_save_payload(
        cls,
        slot: SaveSlot,
        payload: dict[str, Any],
        content: CampaignContent,
        notices: set[str] | None = None,
    ) -> CampaignSave:
        """Deserialize `payload`. Add a notice to `notices` if the journal is damaged or truncated."""
        notices = set() if notices is None else notices
        progress = converter.structure(payload["progress"], CampaignProgress)
        if not 1 <= progress.campaign.level <= MAX_SAVED_LEVEL:
            raise ValueError(f"level {progress.campaign.level} is not in 1..{MAX_SAVED_LEVEL}")
        progress.campaign.content = content
        campaign_runner = CampaignRunner(
            progress.campaign, restore_seeded_dice(progress.seed, progress.roll_count)
        )
        # These raise for a state that deserializes but is inconsistent.
        campaign_runner.build_page()
        campaign_runner.build_menu()
        fight = deserialize_fight(payload["fight"]) if payload["fight"] else None
        if progress.journal_line_count < 0 or (fight and not campaign_runner.is_fighting):
            raise ValueError("journal_line_count is negative, or `fight` is set outside a fight")
        lines, extent = read_journal_lines(slot.directory, progress.journal_line_count)
        if extent.checksum != progress.journal_checksum and DAMAGED_ENTRY in map(decode_journal_entry, lines):
            notices.add(JOURNAL_DAMAGED)
            extent = read_journal_lines(slot.directory, None)[
                1
            ]  # a split line shifts valid ones past the count
        if extent.line_count < progress.journal_line_count:
            notices.add(JOURNAL_TRUNCATED)
            campaign_runner.unsaved_journal_entries.append(TRUNCATED_ENTRY)
        return cls(slot, campaign_runner, fight, progress.default_answers, extent)

    def build_save_summary(self) -> SaveSummary:
        campaign = self.runner.campaign
        team = f"Team {campaign.team_name}" if campaign.team_name else ""
        return SaveSummary(
            CAMPAIGN_SAVE_KIND,
            campaign.content.spec.name,
            campaign.content.rules_id,
            team=team,
            location=self.runner.location.name,
            act=self.runner.location.act,
            challenge=format_challenge_label(campaign),
            is_ironman=campaign.is_ironman,
        )

    def build_save_payload(
        self,
        extent: JournalExtent,
        fight_runner: FightRunner | None = None,
        session_state: SessionState | None = None,
    ) -> dict[str, Any]:
        dice = self.runner.dice
        if not (fight_runner and self._cached_progress and self._cached_progress[0] == dice.roll_count):
            progress = converter.unstructure(
                CampaignProgress(
                    self.runner.campaign,
                    dice.seed,
                    dice.roll_count,
                    journal_line_count=extent.line_count,
                    default_answers=self.default_answers,
                    journal_checksum=extent.checksum,
                )
            )
            self._cached_progress = (dice.roll_count, progress) if fight_runner else None
        else:
            progress = self._cached_progress[1]
        return {
            "progress": progress,
            "fight": serialize_fight(fight_runner, session_state) if fight_runner and session_state else None,
        }

    def save_progress(
        self, fight_runner: FightRunner | None = None, session_state: SessionState | None = None
    ) -> None:
        """Write the slot. During a fight, pass `fight_runner` and `session_state`.

        A `SaveError` loses no data: the next call writes everything that is pending.
        """
        lines = [encode_journal_entry(entry) for entry in self.runner.unsaved_journal_entries]
        previous = self._journal_extent
        extent = JournalExtent(
            previous.line_count + len(lines),
            previous.byte_count,
            compute_lines_checksum(lines, previous.checksum),
        )

        def write_extra_files() -> None:
            nonlocal extent
            self._write_campaign_content_copies()
            if lines:
                extent = evolve(
                    extent, byte_count=append_journal_lines(self.slot.directory, previous.byte_count, lines)
                )

        self.slot.save_payload(
            self.build_save_summary(),
            self.build_save_payload(extent, fight_runner, session_state),
            write_extra_files,
        )
        self._journal_extent = extent
        self.runner.unsaved_journal_entries.clear()

    def _write_campaign_content_copies(self) -> None:
        """Write each copy that is missing or damaged. An intact copy is kept in whatever format it has."""
        document = None
        for path in (self.slot.directory / name for name in CONTENT_FILE_NAMES):
            if path.name in self._damaged_content_files:
                if path.exists():
                    self.slot.quarantine_file(path)
                self._damaged_content_files.remove(path.name)
            if not path.exists():
                document = document or serialize_save(
                    self.build_save_summary(),
                    {"book": serialize_campaign_content(self.runner.campaign.content)},
                )
                write_atomically(path, document)

    def read_journal(self) -> list[JournalEntry]:
        """Return all entries, with `DAMAGED_ENTRY` or `TRUNCATED_ENTRY` in place of unreadable lines."""
        lines, line_count = list[bytes](), self._journal_extent.line_count
        with suppress(OSError):
            lines = read_journal_lines(self.slot.directory, line_count)[0]
        entries = [decode_journal_entry(line) for line in lines]
        if len(lines) < line_count:
            entries.append(TRUNCATED_ENTRY)
        return [*entries, *self.runner.unsaved_journal_entries]
