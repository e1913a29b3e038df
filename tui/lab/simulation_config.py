"""`SimulationConfig`: the inputs of a simulation, and the command that reproduces one of its fights."""

import shlex
from typing import Any, get_args

from attrs import evolve, fields, frozen

from ai.playtest.fight_simulation import FightSimulationConfig
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.registry import BUILTIN_POLICIES, load_policy
from content.factories.encounters import get_default_difficulty, index_encounters
from content.factories.skirmish import build_skirmish_scenario
from content.library import ContentError, Library, UnknownNameError
from content.loading import packs
from engine.model.components import Difficulty
from engine.model.scenario import ObjectiveKind, Scenario
from engine.serialization.converter import format_unknown_name
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SessionState
lazy from engine.campaign.content import TEAM_SIZE
lazy from saves import replays

INTEGER_KEYS = ("level", "size", "hero")
CHOICES_BY_KEY = frozendict(difficulty=get_args(Difficulty), objective=get_args(ObjectiveKind))
NAME_KEYS = ("rules", "encounter", "team", "map")
POLICY_KEYS = ("team-ai", "foe-ai", "hero-ai")
NO_PACK = "none"


def _parse_skirmish_value(name: str, text: str) -> int | str:
    """Convert `text` to the value of the `SkirmishConfig` field `name`, or raise `ContentError`."""
    value = text.strip().lower()
    if name in INTEGER_KEYS:
        if not (value.isdecimal() and len(value) < 9):
            raise ContentError(f"{name} is a whole number, not {text!r:.40}")
        if name == "hero" and not 1 <= int(value) <= TEAM_SIZE:
            raise ContentError(f"hero is a member of the team, from 1 to {TEAM_SIZE}, not {value}")
        return int(value) - 1 if name == "hero" else int(value)
    if name in CHOICES_BY_KEY and value not in CHOICES_BY_KEY[name]:
        raise UnknownNameError(format_unknown_name(name, value, CHOICES_BY_KEY[name]))
    if name not in (*CHOICES_BY_KEY, *NAME_KEYS):
        known_keys = (*INTEGER_KEYS, *CHOICES_BY_KEY, *NAME_KEYS, *POLICY_KEYS, "pack")
        message = format_unknown_name("setting", name, known_keys)
        raise UnknownNameError(f"{message} (or give a key such as foes.ursa.health)")
    return value


@frozen
class SimulationConfig:
    """`overrides` are the unresolved content edits in `library`, reapplied when the ruleset changes."""

    library: Library
    skirmish: SkirmishConfig
    team_ai: str = DEFAULT_POLICY
    foe_ai: str = DEFAULT_POLICY
    hero_ai: str | None = None
    overrides: tuple[tuple[str, str], ...] = ()

    def build_scenario(self, seed: int) -> Scenario:
        return build_skirmish_scenario(self.library, evolve(self.skirmish, seed=seed))

    def copy_with_seed_offset(self, offset: int) -> SimulationConfig:
        """Return a copy whose first seed is `offset` higher."""
        return evolve(self, skirmish=evolve(self.skirmish, seed=self.skirmish.seed + offset))

    def build_simulator_config(self, *, log_events: bool = False) -> FightSimulationConfig:
        """Build the simulator's config. An unknown name raises here, before any fight starts."""
        skirmish = self.skirmish
        self.build_scenario(skirmish.seed)
        rules = self.library.rules[skirmish.rules]
        return FightSimulationConfig(
            rules,
            self.build_scenario,
            skirmish.seed,
            team_ai=self.team_ai,
            foe_ai=self.foe_ai,
            hero_ai=self.hero_ai,
            log_events=log_events,
        )

    def record_replay(self, seed: int) -> replays.Replay:
        """Play the simulation's fight for `seed` again and return its replay."""
        fight_config, scenario = self.build_simulator_config(), self.build_scenario(seed)
        runner = fight_config.play_fight(
            scenario, seed, [], plugins=fight_config.load_configured_policy_plugins()
        )
        return replays.build_replay(runner, SessionState(scenario, evolve(self.skirmish, seed=seed)))

    def apply_override(self, key: str, value: str) -> SimulationConfig:
        """Return a copy with the flag or dotted content path `key` set to the unparsed `value`."""
        name = key.strip().lower().lstrip("-")
        if "." in name:
            # `build_simulator_config` sets up the one fight that this config plays.
            library = packs.apply_override(
                self.library, name, value, ruleset_id=self.skirmish.rules, check_dependents=False
            )
            return evolve(self, library=library, overrides=(*self.overrides, (name, value)))
        name, normalized_value = name.replace("_", "-"), value.strip().lower()
        if name == "pack":
            pack_paths = () if normalized_value == NO_PACK else (packs.parse_user_path(value),)
            sources = evolve(self.library.sources, pack_paths=pack_paths)
            return evolve(self, library=packs.load_library(sources, strict=True))
        if name in POLICY_KEYS:
            policy_name = normalized_value if normalized_value in BUILTIN_POLICIES else value.strip()
            load_policy(policy_name)
            policy_change: dict[str, Any] = {name.replace("-", "_"): policy_name}
            return evolve(self, **policy_change)
        skirmish_change: dict[str, Any] = {name: _parse_skirmish_value(name, value)}
        library = self.library
        if name == "rules":
            for path, text in self.overrides:
                library = packs.apply_override(
                    library, path, text, ruleset_id=library.rules[normalized_value].id
                )
        skirmish = evolve(self.skirmish, **skirmish_change)
        if name in ("rules", "encounter") and skirmish.difficulty == self._get_default_difficulty(
            self.skirmish
        ):
            skirmish = evolve(skirmish, difficulty=self._get_default_difficulty(skirmish))
        return evolve(self, library=library, skirmish=skirmish)

    def _get_default_difficulty(self, skirmish: SkirmishConfig) -> Difficulty:
        return get_default_difficulty(self.library, skirmish.encounter, skirmish.rules)

    def format_reproduction_command(self, seed: int, dice_seed: int | None = None) -> str:
        """Return the `remnant skirmish` command that starts the fight for `seed` and `dice_seed`."""
        skirmish, library = evolve(self.skirmish, seed=seed), self.library
        # A resumed fight may outlive its pack.
        is_known = bool(skirmish.encounter) and skirmish.encounter in index_encounters(library)
        defaults = SkirmishConfig(
            difficulty=self._get_default_difficulty(skirmish) if is_known else "standard"
        )
        arguments = ["remnant", "skirmish", *filter(None, [skirmish.encounter])]
        for name in (field.name for field in fields(SkirmishConfig) if field.name != "encounter"):
            value = getattr(skirmish, name)
            if name in ("rules", "seed") or value != getattr(defaults, name):
                arguments += [f"--{name}", str(value + 1 if name == "hero" else value)]
        if dice_seed not in (None, seed):
            arguments += ["--dice", str(dice_seed)]
        for flag, policy in (("--team-ai", self.team_ai), ("--foe-ai", self.foe_ai)):
            if policy != DEFAULT_POLICY:
                arguments += [flag, policy]
        for path in library.packs:
            if path in library.sources.pack_paths:
                arguments += ["--pack", str(path)]
        for key, value in library.sources.overrides:
            arguments += ["--set", f"{key}={value}"]
        return shlex.join(arguments)
