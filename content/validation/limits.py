"""Limits on field values, beyond their types. docs/homebrew.md states the same limits."""

from collections.abc import Mapping

from content import schema
from engine.definitions import frontier_schema, personal_schema, region_schema, story_schema
from engine.definitions.campaign_config import CampaignConfig, CreationOptions
from engine.definitions.challenge import Challenge
from engine.definitions.growth_schema import Perk, Project, TownPrices
from engine.definitions.ruleset_definition import ANY, DISTANCE_SPAN, SMALL_SPAN, FieldLimits, Span
from engine.grid.bitboard import MAX_BOARD_SIZE
from engine.grid.footprint import MAX_SIZE
from engine.model.abilities import Ability, Effect, Reaction
from engine.model.components import MonsterPhase, PairTechnique, Temperament, Weapon
from engine.model.goals import MapEvent
from engine.model.hero_identity import PastPerson
from engine.model.weapons import WeaponFamily, WeaponSplash
from engine.registry import DEFINITIONS
from engine.setup.character_spec import SEMBLANCE_TIERS, CharacterSpec, SemblanceSpec
from engine.setup.encounter import Encounter, EncounterTeam, FoeWave, StructureSpec
from engine.setup.scenario_builder import TeamSpec
from engine.setup.semblance_assembly import MAX_POWER, MIN_POWER, MODIFIER_SLOTS, SemblanceModifier, Targeting
from engine.systems.objectives import MAX_ROUNDS

DEFAULT_BOUNDS: Span = (0, 999)
MAX_DICE_COUNT, MAX_FLAT_AMOUNT = 50, 999
MAX_ID_LENGTH = MAX_NAME_LENGTH = 40
MAX_LINE_LENGTH = 400
MAX_PROSE_LENGTH = 10_000
MAX_ENTRY_COUNT = 5000
MIN_OPEN_SQUARES = 20  # so that a generated fight fits

_DISTANCE_BOUNDS: Span = (0, 320)
_ABILITY_BOUNDS: dict[str, Span] = {
    "reach": _DISTANCE_BOUNDS,
    "radius": (0, 60),
    "rush": (0, 120),
    "terrain_rounds": (1, MAX_ROUNDS),
    "round": (0, MAX_ROUNDS),
    ANY: (0, 99),
}
_PART_BOUNDS: dict[str, Span] = {
    "health_percent": (1, 200),
    "wound_percent": (0, 100),
    "guard": (-8, 8),
    "guard_loss": (0, 8),
    "traits": (1, 99),
    "square": (0, MAX_SIZE**2),
    "phase": (0, 8),
}

# The range of each numeric field, which also applies to the numbers in a list or table field.
NUMBER_BOUNDS: FieldLimits = {
    **{owner: spans for entry in DEFINITIONS.values() for owner, spans in entry.value_ranges.items()},
    Ability: _ABILITY_BOUNDS,
    schema.AbilityVariant: _ABILITY_BOUNDS,
    SemblanceModifier: {"power": (MIN_POWER, MAX_POWER), "uses": (1, 6)},
    Targeting: {"reach": (5, 320), "radius": (0, 60)},
    Effect: {"extra_rounds": (0, 10)},
    Reaction: {"reach": _DISTANCE_BOUNDS, "radius": (0, 60), "uses": (0, 20), "per_round": (1, 6)},
    schema.FoeEntry: {
        "size": (1, MAX_SIZE), "traits": (1, 99), "weaknesses": (1, 10), "escalation_round": (0, MAX_ROUNDS),
    },
    schema.MapEntry: {"depth": (0, 200), "cars": (1, MAX_BOARD_SIZE)},
    schema.PartEntry: _PART_BOUNDS,
    schema.PartVariant: _PART_BOUNDS,
    MonsterPhase: {"below": (1, 99)},
    Temperament: {ANY: (0, 10)},
    PairTechnique: {"reach": DISTANCE_SPAN},
    Weapon: {ANY: SMALL_SPAN},
    WeaponFamily: {"reach": (0, 30), "damage": (0, 10), ANY: _DISTANCE_BOUNDS},
    WeaponSplash: {"damage": (1, 10), "radius": (5, 60), "count": (0, 12)},
    FoeWave: {"count": (1, 100), "round": (0, MAX_ROUNDS), "at": (1, MAX_BOARD_SIZE)},
    StructureSpec: {"toughness": (10, 999), "at": (1, MAX_BOARD_SIZE)},
    MapEvent: {"round": (1, MAX_ROUNDS), "columns": (0, MAX_BOARD_SIZE), "damage": (0, 999)},
    EncounterTeam: {"camp": (0, 5)},
    Encounter: {ANY: (0, MAX_ROUNDS)},
    CampaignConfig: {
        "growth": (0, 5), "prices": (1, 9999), "house": (1, 200), "stipend": (0, 9999), ANY: (0, 99),
    },
    Perk: {"price": (0, 9999), "reach": (0, 60), "radius": (0, 30)},
    Project: {"discounts": (1, 90), "threat_step": (0, 10), "check": (-10, 10), ANY: (0, 99_999)},
    TownPrices: {ANY: (0, 9999)},
    Challenge: {"aim": (-10, 10), "finale_aim": (-10, 10), "check": (-10, 10), ANY: (0.1, 10)},
    story_schema.Requirements: {ANY: (0, 99_999)},
    story_schema.FightModifiers: {ANY: (-99, 99)},
    story_schema.StoryResult: {
        "aura": (-100, 100), "team_aura": (-100, 100), "lien": (-99_999, 99_999), ANY: (-99, 99),
    },
    story_schema.Mission: {ANY: (0, 99_999)},
    region_schema.RegionNeeds: {ANY: (-region_schema.MAX_REGARD, 99)},
    region_schema.RegionEffects: {"weeks": (0, 24), ANY: (-6, 6)},
    frontier_schema.RegionEvent: {"weight": (1, 99)},
    frontier_schema.Job: {"pay_percent": (0, 999)},
    frontier_schema.Trick: {"traits": (1, 99)},
    frontier_schema.RunLength: {"event_percent": (0, 100), "base_strength": (10, 400), ANY: (1, 99)},
    frontier_schema.RegionSpec: {"days": (2, 30), "guard_steps": (5, 999)},
    frontier_schema.VowTerms: {"weeks": (1, 99)},
    story_schema.CampaignSpec: {**dict.fromkeys(("lien", "pay", "bonus_pay"), (0, 99_999)), ANY: (1, 99)},
}  # fmt: skip

# The minimum and maximum item count of each list field.
LIST_LENGTH_BOUNDS: FieldLimits = {
    **{owner: spans for entry in DEFINITIONS.values() for owner, spans in entry.list_lengths.items()},
    Ability: {"effects": (0, 8), "if_empty": (0, 8)},
    schema.AbilityVariant: {"effects": (0, 8)},
    Reaction: {"effects": (1, 8)},
    SemblanceModifier: {"effects": (0, 4)},
    schema.FoeEntry: {
        "parts": (0, 8), "abilities": (1, 8), "phases": (0, 8), "escorts": (0, 12), "calls": (0, 12),
    },
    MonsterPhase: {"effects": (0, 8)},
    schema.PartEntry: {"abilities": (0, 4), "effects": (0, 8), "exposed_by": (0, 8)},
    Perk: {"effects": (0, 4)},
    PairTechnique: {"effects": (1, 8)},
    WeaponFamily: {"effects": (0, 4), "examples": (0, 12)},
    TeamSpec: {"members": (1, 4)},
    Encounter: {"foes": (0, 100), "teams": (0, 5), "structures": (0, 8), "events": (0, 60)},
    story_schema.CampaignSpec: {"acts": (1, 50)},
    frontier_schema.Job: {"risks": (1, 20)},
    frontier_schema.Nemesis: {"names": (1, 50), "plan": (1, 6), "tricks": (0, 8)},
    frontier_schema.Trick: {"followers": (0, 4)},
    frontier_schema.RegionSpec: {ANY: (1, 200)},
    personal_schema.Arc: {"chapters": (1, 9)},
    personal_schema.StoryLine: {"texts": (1, 50)},
}  # fmt: skip

# The fields that hold ids, and the table in which each must be found.
REFERENCED_TABLES: dict[type, dict[str, str]] = {
    Ability: {"rule": "rulebook"},
    Reaction: {"rule": "rulebook"},
    schema.AbilityVariant: {"rule": "rulebook"},
    schema.FoeEntry: {"nature": "temperaments", "escorts": "foes", "calls": "foes"},
    schema.MapEntry: {"scenery": "scenery"},
    CharacterSpec: {"temperament": "temperaments"},
    SemblanceSpec: {
        **dict.fromkeys(SEMBLANCE_TIERS, "effects"),
        **{f"{tier}_{slot}": "modifiers" for tier in SEMBLANCE_TIERS for slot in MODIFIER_SLOTS},
    },
    schema.EffectEntry: {"resembles": "effects", "excludes": "modifiers"},
    Weapon: {"melee_family": "families", "ranged_family": "families"},
    Perk: {"families": "families"},
    TeamSpec: {"members": "heroes"},
    FoeWave: {"id": "foes"},
    EncounterTeam: {"team": "teams"},
    Encounter: {"map": "maps", "ward": "heroes"},
    story_schema.StoryFight: {"encounter": "encounters"},
    CreationOptions: {"temperaments": "temperaments"},
    story_schema.CampaignSpec: {"acts": "acts", "region": "regions"},
    frontier_schema.Place: {"service": "activities", "maps": "maps"},
    frontier_schema.Nemesis: {"foe": "foes"},
    frontier_schema.BorrowedAbility: {"foe": "foes"},
    frontier_schema.Trick: {"followers": "foes"},
    story_schema.Act: {"closed_contracts": "contracts"},
    personal_schema.StoryLine: {"partner_temperaments": "temperaments"},
}

# In characters. Only a field whose limit is `MAX_PROSE_LENGTH` may contain line breaks.
MAX_TEXT_LENGTHS: dict[type, dict[str, int]] = {
    schema.FigureEntry: {"pixels": MAX_PROSE_LENGTH},
    schema.MapEntry: {"rows": MAX_PROSE_LENGTH},
    schema.FoeEntry: {"mark": 1},
    schema.RuleEntry: dict.fromkeys(("written", "game", "house"), MAX_PROSE_LENGTH),
    CharacterSpec: {"mark": 2},
    PastPerson: {"relation": MAX_NAME_LENGTH},
    Weapon: {ANY: MAX_NAME_LENGTH},
    WeaponFamily: {"examples": MAX_NAME_LENGTH},
    SemblanceSpec: {"weak_name": MAX_NAME_LENGTH, "strong_name": MAX_NAME_LENGTH},
    CreationOptions: {"names": MAX_NAME_LENGTH, "team_names": MAX_NAME_LENGTH},
    **{
        owner: dict.fromkeys(("text", "voices", "effect_texts"), MAX_PROSE_LENGTH)
        for owner in (story_schema.Aside, story_schema.StoryResult, story_schema.Scene, story_schema.Ending)
    },
    **{
        owner: {"about": MAX_PROSE_LENGTH}
        for owner in (
            story_schema.StoryFight,
            story_schema.Mission,
            story_schema.CampaignSpec,
            story_schema.Act,
        )
    },
    story_schema.Contract: dict.fromkeys(("about", "won", "lost"), MAX_PROSE_LENGTH),
    personal_schema.Arc: {"unfinished": MAX_PROSE_LENGTH},
    personal_schema.StoryLine: {"texts": MAX_PROSE_LENGTH},
    frontier_schema.Place: {"name": frontier_schema.MAX_PLACE_NAME_LENGTH},
    frontier_schema.Job: {"about": MAX_PROSE_LENGTH},
    frontier_schema.Nemesis: {
        **dict.fromkeys(
            ("first_meeting", "after_losing", "after_winning", "lair", "assault"), MAX_PROSE_LENGTH
        ),
        "names": frontier_schema.MAX_NEMESIS_NAME_LENGTH,
    },
    Project: dict.fromkeys(("text", "epilogue"), MAX_PROSE_LENGTH),
    object: {"name": MAX_NAME_LENGTH},
}

# The maximum `amount`, by verb, of the effects whose `amount` is a whole number and never dice.
MAX_EFFECT_COUNTS = {
    "strike": 6, "summon": 12, "decoy": 3, "glyph": 99, "platform": 20, "teleport": 120, "gather": 60,
    "lend": 20, "strain": 20,
}  # fmt: skip


def get_field_value_limit[T](table: Mapping[type, Mapping[str, T]], owner: type, field: str, default: T) -> T:
    """Return the limit in `table` for `field` of `owner` or of its nearest base class, or `default`."""
    for base_class in owner.__mro__:
        class_limits = table.get(base_class, {})
        if field in class_limits or ANY in class_limits:
            return class_limits[field if field in class_limits else ANY]
    return default
