"""The journal, as lines for a screen and as Markdown."""

import re
from collections.abc import Iterable

from engine.campaign.state import JournalEntry
from engine.model.events import Tone
from engine.presentation.event_text import LogLine

_MARKDOWN_PREFIXES = frozendict({"act": "## ", "mission": "### ", "scene": "#### ", "text": "", "note": "> "})
_TONES: frozendict[str, Tone] = frozendict(
    {
        "act": "loud",
        "mission": "loud",
        "scene": "heading",
        "text": "plain",
        "note": "quiet",
    }
)
# Inline markup characters, list and thematic-break markers, and autolink triggers.
_MARKDOWN_SPECIAL_PATTERN = re.compile(
    r"[\\`*_\[\]<>&#|~$@]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=//|\w+:)|(?<=www)\."
)


def escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL_PATTERN.sub(r"\\\g<0>", " ".join(text.split()))


def format_journal_markdown(title: str, entries: Iterable[JournalEntry]) -> str:
    blocks = [
        f"# {escape_markdown(title)}",
        *(_MARKDOWN_PREFIXES[entry.kind] + escape_markdown(entry.text) for entry in entries),
    ]
    return "\n\n".join(blocks) + "\n"


def format_journal_lines(entries: Iterable[JournalEntry]) -> list[LogLine]:
    return [LogLine(entry.text, tone=_TONES[entry.kind]) for entry in entries]
