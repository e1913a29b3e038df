"""The rulebook's pages and the help, as paragraphs for any front end."""

from content.library import Library
from content.schema import RuleEntry
from tui.session.settings import Settings

RULE_SOURCE_LABELS = frozendict(
    {"written": "As written", "game": "From the published game", "house": "House ruling"}
)


def list_rulebook_entry_sections(entry: RuleEntry) -> list[tuple[str, str]]:
    """Return the field name and the whitespace-normalised text of each non-empty section of `entry`."""
    return [
        (source, " ".join(text.split())) for source in RULE_SOURCE_LABELS if (text := getattr(entry, source))
    ]


def search_rulebook(library: Library, query: str, ruleset_id: str | None = None) -> list[str]:
    """Return the ids of the entries that contain every word of `query`, title matches first.

    A `ruleset_id` excludes the entries of other rulesets.
    """
    search_terms, title_matches, body_matches = query.lower().split(), [], []
    for rule_id, entry in library.rulebook.items():
        rule_prefix = rule_id.partition(".")[0]
        if ruleset_id is None or rule_prefix == ruleset_id or rule_prefix not in library.rules:
            title = f"{rule_id} {entry.name}".lower()
            full_text = f"{title} {entry.written} {entry.game} {entry.house}".lower()
            if all(word in title for word in search_terms):
                title_matches.append(rule_id)
            elif all(word in full_text for word in search_terms):
                body_matches.append(rule_id)
    return title_matches + body_matches


def list_key_descriptions(settings: Settings) -> list[tuple[str, str]]:
    get_key = settings.get_key_for_command
    return [
        ("Enter", "Do the highlighted option. A fight's menus open on the plain one."),
        ("letters", "Do that row. - is unavailable, ◆ has a bonus and ! a warning."),
        ("arrows", "Move in a menu or on the map, where keypad digits go diagonally."),
        ("Tab 1-9", "Aim at the next foe, or at the foe with that digit."),
        ("Esc", "Go back. Backspace does too."),
        (get_key("hint"), "Get a hint: the AI's suggestion, marked ★, and its reason."),
        (get_key("dust"), "Change the highlighted attack's Dust, or a defense's follow-up."),
        (get_key("boost"), "Boost the highlighted roll. In Test Chamber, add a cartridge."),
        (get_key("danger"), "Shade the squares that foes can hit in their next turn."),
        (get_key("examine"), "Examine anyone or any square."),
        (get_key("orders"), "Order everyone, or take someone over. F1 to F4 order one teammate."),
        ("Ctrl+T", "Take over the whole team, or hand it back."),
        (get_key("wait"), "Let one teammate or all act before you."),
        (get_key("auto"), "Hand over your turn, keep it open, or set a standing answer."),
        (get_key("undo"), "Undo, as far back as the last roll."),
        (get_key("log"), "Read the log, with the reason for each NPC action."),
        (get_key("help"), "Read the rule behind the highlighted option or log line."),
        (get_key("quit"), "Quit, or change the settings. It warns you if a save failed."),
        ("mouse", "Click to highlight, and again to do it. Right-click goes back."),
    ]


HELP_INTRODUCTION = (
    "You play one hero, and your teammates play themselves. Each foe shows what it intends, to whom, and its "
    "odds: kill it, stop it or get out of the way. Any key skips ahead while others act."
)
HELP_NOTES = (
    "A row such as 79% 1d6 avg 5.1 gives the odds of a hit, its damage, and the average over hits and "
    "misses. Beside a foe, ! is a windup, and spoiled means that it is left with its plain attack.",
    "Beside the menu is the damage that each hero can expect in the foes' next turn: 8.8→2.1 is before and "
    "after the highlighted option. Fall and break are the chances of going down and of losing all Aura.",
)
