"""Building the scenario of a campaign fight from the story's entry and the state of the team."""

from attrs import evolve

from engine.campaign.challenge_level import scale_scenario_by_challenge
from engine.campaign.content import CampaignContent
from engine.campaign.frontier import nemesis
from engine.campaign.presentation.story_rendering import (
    render_story_text,
)
from engine.campaign.state import CampaignState
from engine.campaign.town.dust_budget import build_combatant_within_dust_budget
from engine.definitions.story_schema import StoryFight, StoryResult
from engine.grid.board import FOE_START, TEAM_START
from engine.model.components import BondedPair
from engine.model.scenario import Scenario
from engine.setup.encounter import REQUIRED_MAP_SYMBOLS
from engine.setup.scenario_builder import build_scenario


def count_fights_before_rest(content: CampaignContent, story_fight: StoryFight) -> int:
    """Return the maximum number of fights that can follow a victory in `story_fight` before a rest."""
    counts_by_node: dict[str, int] = {}

    def count_after_results(default_target: str, results: list[StoryResult]) -> int:
        return max(
            [
                count_from_node(target_id)
                for result in results
                if not result.rest
                for target_id in result.iter_target_node_ids(default_target)
            ],
            default=0,
        )

    def count_from_node(node_id: str) -> int:
        if node_id not in counts_by_node:
            if (fight := content.fights.get(node_id)) and fight.objective != "bout":
                counts_by_node[node_id] = 1 + count_after_results(fight.go, [fight.victory])
            elif scene := content.scenes.get(node_id):
                counts_by_node[node_id] = count_after_results(
                    scene.go, [result for approach in scene.approaches for result in approach.results]
                )
        return counts_by_node.get(node_id, 0)

    return count_after_results(story_fight.go, [story_fight.victory])


def count_extra_foes_from_threat(campaign: CampaignState) -> int:
    return 0 if campaign.frontier else campaign.threat // campaign.threat_step


def build_campaign_scenario(
    campaign: CampaignState, story_fight: StoryFight, seed: int, *, include_threat_foes: bool = True
) -> Scenario:
    """The living heroes are the first entities, in team order. The player controls the first of them."""
    content, fight_modifiers, hero_indexes = (
        campaign.content,
        campaign.fight_modifiers,
        campaign.living_hero_indexes,
    )
    party = [
        build_combatant_within_dust_budget(campaign, hero_index, is_finale=story_fight.finale)
        for hero_index in hero_indexes
    ]
    leader_index = hero_indexes.index(campaign.leader_index)
    party[leader_index] = evolve(
        party[leader_index], stats=content.campaign_rules.mark_as_leader(party[leader_index].stats)
    )
    shared_arguments = (
        campaign.team_name,
        party,
        campaign.level,
        story_fight.get_difficulty(content.rules_id),
        seed,
    )
    replacement_map = content.catalog.maps.get(fight_modifiers.map)
    required_symbols = (FOE_START, REQUIRED_MAP_SYMBOLS.get(story_fight.objective, TEAM_START))
    modified_fight = (
        evolve(story_fight, map=fight_modifiers.map)
        if replacement_map and all(map(replacement_map.board.get_map_symbol_mask, required_symbols))
        else story_fight
    )
    catalog = nemesis.build_catalog_with_current_nemesis(campaign, story_fight)
    try:
        extra_foe_count = fight_modifiers.foes + (
            count_extra_foes_from_threat(campaign) if include_threat_foes else 0
        )
        scenario = build_scenario(
            catalog,
            content.rules,
            modified_fight,
            *shared_arguments,
            extra_foe_count,
            fight_modifiers.allies,
        )
    except ValueError:  # the extra foes or allies do not fit on the map
        scenario = build_scenario(catalog, content.rules, story_fight, *shared_arguments)
    scenario = scale_scenario_by_challenge(campaign, scenario, is_finale=story_fight.finale)
    members = [
        evolve(member, aura=campaign.heroes[index].aura, health=campaign.heroes[index].health)
        for member, index in zip(scenario.participants, hero_indexes, strict=False)
    ]
    foe_side = next((index for index, side in enumerate(scenario.sides) if side.faction), None)
    return evolve(
        scenario,
        title=render_story_text(campaign, scenario.title),
        participants=(*members, *scenario.participants[len(members) :]),
        ambush_side={None: None, "team": 0, "foes": foe_side}[fight_modifiers.ambush],
        momentum=campaign.total_momentum,
        fights_ahead=count_fights_before_rest(content, story_fight),
        conserves_dust=story_fight.get_displayed_difficulty(content.rules_id) == "easy"
        and not story_fight.finale,
        pairs=tuple(
            BondedPair(
                hero_indexes.index(bond.first), hero_indexes.index(bond.second), content.techniques[name]
            )
            for bond in campaign.bonds
            if bond.first in hero_indexes and bond.second in hero_indexes
            for name in bond.techniques
        ),
    )
