"""The rulebook has one source. Run with --snapshot-update to write docs/rules.md from it."""

from pathlib import Path

import pytest

from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from tests.support.skirmish_playback import play_skirmish
from tui.menus.help_text import RULE_SOURCE_LABELS, list_rulebook_entry_sections

PREFACE = """# Rules

The game's rulebook, which `?` opens in play and `remnant list rules` lists. This page is written from
`content/pack/rulebook/` by `pytest tests/content/test_rulebook.py --snapshot-update`, so edit it there.

Each page tells apart what the ruleset's author wrote, what the published game adds, and our own rulings.
"""


def test_the_docs_show_the_rulebook(snapshot):
    library, parts = load_builtin_library(), [PREFACE]
    titles_by_prefix = {name: f"{rules.name}, by {rules.author}" for name, rules in library.rules.items()}
    for prefix, title in (titles_by_prefix | {"house": "House rules for both"}).items():
        parts.append(f"## {title}\n")
        for rule, page in library.rulebook.items():
            if rule.startswith(f"{prefix}."):
                parts.append(f"### {page.name} (`{rule}`, {page.scope})\n")
                parts += [
                    f"*{RULE_SOURCE_LABELS[source]}:* {text}\n"
                    for source, text in list_rulebook_entry_sections(page)
                ]
    snapshot.snapshot_dir = Path(__file__).parents[2] / "docs"
    snapshot.assert_match("\n".join(parts), "rules.md")


@pytest.mark.parametrize("rules", load_builtin_library().rules)
def test_every_rule_id_in_an_event_has_a_page(rules):
    library, events = load_builtin_library(), []
    for seed in range(24):
        policy = "random" if seed % 2 else "tactician"
        play_skirmish(library, SkirmishConfig(rules, seed, difficulty="hard"), policy, events=events)
    rule_ids = {rule_id for event in events for rule_id in event.list_rule_ids()}
    assert len(rule_ids) > 30
    assert rule_ids <= library.rulebook.keys()
