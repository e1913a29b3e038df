"""A campaign's content, copied at its start so that later pack changes do not affect it."""

from functools import cached_property
from typing import Annotated, Any

from attrs import Factory, evolve, field, frozen
from cattrs import override

from engine.definitions.campaign_config import CampaignConfig, CreationOptions
from engine.definitions.campaign_rules import CampaignRules
from engine.definitions.challenge import Challenge, ChallengeName
from engine.definitions.frontier_schema import FrontierContent
from engine.definitions.growth_schema import Perk, Project
from engine.definitions.personal_schema import Arc, StoryLine, qualify_arc_node_ids
from engine.definitions.story_schema import Act, CampaignSpec, Contract, Ending, Mission, Scene, StoryFight
from engine.model.components import PairTechnique, Stats, Temperament
from engine.model.ruleset import Ruleset
from engine.model.weapons import WeaponFamily
from engine.registry import DEFINITIONS, RULESETS
from engine.serialization.converter import converter
from engine.setup.character_spec import CharacterSpec, SemblanceEffect
from engine.setup.scenario_builder import EncounterCatalog
from engine.setup.semblance_assembly import SemblanceModifier

TEAM_SIZE = 4


@frozen
class HeroDraft:
    """A hero before play. `sheets` maps one or more ruleset ids to stats.

    The sheet for `derived_rules_id`, if that is set, is derived and not yet approved. `has_stock_sheets`
    marks a built-in hero, whose other sheets may be discarded when the player changes their concept.
    """

    spec: Annotated[CharacterSpec, override(rename="design")]
    sheets: dict[str, Stats]
    derived_rules_id: str = field(default="", kw_only=True)
    has_stock_sheets: bool = field(default=False, kw_only=True, eq=False)


@frozen
class TeamDraft:
    """A team before play."""

    name: str
    members: tuple[HeroDraft, ...]
    about: str = ""


@frozen(eq=False)
class CampaignContent:
    """`rules_config_data` is the unstructured ruleset config. `premade_teams` are offered at the start."""

    rules_id: str
    rules_config_data: Annotated[dict[str, Any], override(rename="numbers")]
    config: Annotated[CampaignConfig, override(rename="tariff")]
    spec: Annotated[CampaignSpec, override(rename="premise")]
    acts: tuple[Act, ...]
    contracts: dict[str, Contract]
    techniques: dict[str, PairTechnique]
    catalog: Annotated[EncounterCatalog, override(rename="stock")]
    semblance_effects: Annotated[dict[str, SemblanceEffect], override(rename="gifts")]
    temperaments: dict[str, Temperament]
    creation_options: Annotated[CreationOptions, override(rename="parts")]
    premade_teams: Annotated[tuple[TeamDraft, ...], override(rename="lineups")]
    semblance_modifiers: dict[str, SemblanceModifier] = field(factory=dict, kw_only=True)
    arcs: dict[str, Arc] = Factory(dict)
    lines: dict[str, StoryLine] = Factory(dict)
    frontier: FrontierContent | None = None
    perks: dict[str, Perk] = field(factory=dict, kw_only=True)
    projects: dict[str, Project] = field(factory=dict, kw_only=True)
    weapon_families: dict[str, WeaponFamily] = field(factory=dict, kw_only=True)

    def get_challenge_settings(self, name: ChallengeName) -> Challenge:
        """Return the campaign's own entry for `name`, or else the ruleset's, or else a neutral one."""
        return (self.config.challenges | self.spec.challenges.get(self.rules_id, {})).get(name, Challenge())

    @cached_property
    def rules(self) -> Ruleset:
        rules_type = RULESETS[self.rules_id]
        return rules_type(converter.structure(self.rules_config_data, rules_type.config_type))

    @cached_property
    def campaign_rules(self) -> CampaignRules:
        return DEFINITIONS[self.rules_id].campaign_rules_type(self.rules, self.config)

    @cached_property
    def missions(self) -> list[tuple[int, Mission]]:
        """Each mission in story order, as (act index, mission)."""
        return [(index, mission) for index, act in enumerate(self.acts) for mission in act.missions.values()]

    @cached_property
    def story_act_indexes(self) -> list[int]:
        """The indexes of the acts that have missions."""
        return [index for index, act in enumerate(self.acts) if act.missions]

    @cached_property
    def arcs_with_qualified_node_ids(self) -> dict[str, Arc]:
        """`arcs`, with the node ids that `scenes` and `fights` use."""
        return {arc_id: qualify_arc_node_ids(arc_id, arc) for arc_id, arc in self.arcs.items()}

    @property
    def _acts_and_arcs(self) -> tuple[Act | Arc, ...]:
        return *self.acts, *self.arcs_with_qualified_node_ids.values()

    @cached_property
    def scenes(self) -> dict[str, Scene]:
        scenes = {name: scene for owner in self._acts_and_arcs for name, scene in owner.scenes.items()}
        return {**scenes, **self.frontier.events} if self.frontier else scenes

    @cached_property
    def fights(self) -> dict[str, StoryFight]:
        return {name: fight for owner in self._acts_and_arcs for name, fight in owner.fights.items()}

    @cached_property
    def endings(self) -> dict[str, Ending]:
        return {
            name: evolve(ending, asides=ending.asides + act.ending_asides)
            for act in self.acts
            for name, ending in act.endings.items()
        }
