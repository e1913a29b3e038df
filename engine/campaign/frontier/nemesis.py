"""The nemesis in fights: its strength, its lost parts and tricks, and its memory of each encounter."""

from collections import Counter
from collections.abc import Collection

from attrs import evolve, frozen

from engine.campaign.frontier.effects import teach_nemesis_next_trick
from engine.campaign.frontier.state import NemesisEncounter
from engine.campaign.presentation.story_rendering import emit_rules_message
from engine.campaign.state import CampaignState
from engine.definitions.frontier_schema import BorrowedAbility, Trick
from engine.definitions.story_schema import StoryFight
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.components import Combatant
from engine.model.ruleset import Ruleset
from engine.model.state import FightState
from engine.setup.scenario_builder import EncounterCatalog
from engine.systems.body_parts import get_body_part

NEMESIS_RULE_ID = "house.nemesis"
MAX_CALM_FEAR, MIN_AFRAID_FEAR = 1, 3
STRENGTH_BOUNDS = 50, 250  # in percent


@frozen
class StrengthTerm:
    label: str
    percent: int


def list_finale_strength_modifiers(campaign: CampaignState) -> list[StrengthTerm]:
    """Return the non-zero terms that are added to the base strength of the finale's foes."""
    frontier, weights = campaign.region, campaign.generated_region_content.spec.strength
    fears = [frontier.sites[index].fear for index in frontier.list_inhabited_site_indexes()]
    vow_counts = Counter(vow.status for vow in frontier.vows)
    counted_terms = (
        ("steps of the plan done", frontier.nemesis.completed_step_count, weights.plan_step),
        ("settlements fallen", len(frontier.list_site_indexes("fallen")), weights.fallen),
        ("settlements afraid", sum(fear >= MIN_AFRAID_FEAR for fear in fears), weights.afraid),
        ("vows broken", vow_counts["broken"], weights.vow),
        ("settlements calm", sum(fear <= MAX_CALM_FEAR for fear in fears), -weights.calm),
        ("times driven off", frontier.nemesis.defeat_count, -weights.nemesis_defeat),
        ("vows kept", vow_counts["kept"], -weights.vow),
    )
    return [
        *(
            StrengthTerm(f"{label} ({count})", count * weight)
            for label, count, weight in counted_terms
            if count
        ),
        *(StrengthTerm(advantage, -weights.advantage) for advantage in frontier.advantages),
    ]


def compute_finale_strength_percent(campaign: CampaignState) -> int:
    """Return the percentage that scales the health and damage of the finale's foes."""
    total = campaign.run_length.base_strength + sum(
        term.percent for term in list_finale_strength_modifiers(campaign)
    )
    return max(STRENGTH_BOUNDS[0], min(STRENGTH_BOUNDS[1], total))


def list_nemesis_learned_tricks(campaign: CampaignState) -> list[Trick]:
    nemesis = campaign.region.nemesis
    return [campaign.nemesis_spec.tricks[index] for index in nemesis.trick_order[: nemesis.trick_count]]


def is_nemesis_fight(campaign: CampaignState, story_fight: StoryFight) -> bool:
    if campaign.frontier is None or story_fight in campaign.content.fights.values():
        return False
    return any(wave.id == campaign.nemesis_spec.foe for wave in story_fight.foes)


def remove_foe_parts(rules: Ruleset, foe: Combatant, part_names: Collection[str]) -> Combatant:
    """Return `foe` without the named parts, their abilities, and the traits and guard that they gave it."""
    monster = foe.monster
    assert monster
    removed_parts = [part for part in monster.parts if part.name in part_names]
    removed_indexes = {index for part in removed_parts for index in part.ability_indexes}
    kept_indexes = [index for index in range(len(monster.abilities)) if index not in removed_indexes]
    shed_traits = {
        effect.status for part in removed_parts for effect in part.effects if effect.verb == "shed"
    }
    parts = tuple(
        evolve(
            part,
            ability_indexes=tuple(map(kept_indexes.index, part.ability_indexes)),
            behind="" if part.behind in part_names else part.behind,
            square=part.square or index + 2,
        )
        for index, part in enumerate(monster.parts)
        if part.name not in part_names
    )
    return evolve(
        foe,
        stats=rules.build_body_part_stats(foe.stats, -sum(part.guard_loss for part in removed_parts)),
        monster=evolve(
            monster,
            abilities=tuple(monster.abilities[index] for index in kept_indexes),
            traits={trait: value for trait, value in monster.traits.items() if trait not in shed_traits},
            parts=parts,
        ),
    )


def find_borrowed_ability(catalog: EncounterCatalog, borrowed: BorrowedAbility) -> Ability | None:
    """Return the renamed ability, usable in any phase, or None if its foe has no such ability."""
    species = catalog.foes.get(borrowed.foe)
    abilities = species.foe.monster.abilities if species and species.foe.monster else ()
    return next(
        (
            evolve(ability, name=borrowed.name, phase=0)
            for ability in abilities
            if ability.name == borrowed.ability
        ),
        None,
    )


def _build_nemesis_combatant(campaign: CampaignState, foe: Combatant) -> Combatant:
    nemesis, spec, tricks = (
        campaign.region.nemesis,
        campaign.nemesis_spec,
        list_nemesis_learned_tricks(campaign),
    )
    foe = remove_foe_parts(campaign.content.rules, foe, nemesis.broken_parts)
    assert foe.monster
    traits, catalog = dict(foe.monster.traits), campaign.content.catalog
    abilities = [find_borrowed_ability(catalog, trick.borrows) for trick in tricks if trick.borrows]
    for trick in tricks:
        for trait, value in trick.traits.items():
            traits[trait] = traits.get(trait, 0) + value
    sentences = [
        # The stat block's hint describes its parts.
        f"Lost for good: {', '.join(nemesis.broken_parts)}." if nemesis.broken_parts else foe.monster.trick,
        *(f"{trick.name}: {trick.about}" for trick in tricks),
    ]
    return evolve(
        foe,
        profile=evolve(foe.profile, name=nemesis.name, about=spec.about, pronouns=spec.pronouns),
        monster=evolve(
            foe.monster,
            abilities=(*foe.monster.abilities, *filter(None, abilities)),
            traits=traits,
            trick=" ".join(sentences),
        ),
    )


def compute_finale_foe_multiplier(campaign: CampaignState) -> float:
    """Return the factor on the health and damage of the finale's foes, before that of every fight."""
    return campaign.challenge.finale * compute_finale_strength_percent(campaign) / 100


def build_catalog_with_current_nemesis(campaign: CampaignState, story_fight: StoryFight) -> EncounterCatalog:
    """Return the catalog, with the nemesis as it is now if it is in `story_fight`."""
    catalog, rules = campaign.content.catalog, campaign.content.rules
    if not is_nemesis_fight(campaign, story_fight):
        return catalog
    foe_id = campaign.nemesis_spec.foe
    foe = _build_nemesis_combatant(campaign, catalog.foes[foe_id].foe)
    if story_fight.finale and (
        step_percent := campaign.generated_region_content.spec.guard_steps.get(rules.id)
    ):
        step_count = round(100 * (compute_finale_foe_multiplier(campaign) - 1) / step_percent)
        foe = evolve(foe, stats=rules.build_body_part_stats(foe.stats, step_count))
    return evolve(catalog, foes={**catalog.foes, foe_id: evolve(catalog.foes[foe_id], foe=foe)})


def record_nemesis_encounter(
    campaign: CampaignState, context: ActionContext, fight: FightState, defeated_foe_counts: Counter[int]
) -> None:
    """Record the finished `fight` and the parts broken in it. The nemesis learns a trick from a defeat."""
    nemesis, foe_id = campaign.region.nemesis, campaign.nemesis_spec.foe
    part_names = tuple(
        get_body_part(fight, part_id).name
        for part_id, link in fight.parts.items()
        if fight.profiles[link.body].id == foe_id and not fight.health[part_id]
    )
    team_won = fight.outcome is not None and fight.outcome.result == "Victory"
    hero = campaign.heroes[max(campaign.living_hero_indexes, key=lambda index: defeated_foe_counts[index])]
    campaign.frontier = campaign.region.replace_nemesis(
        broken_parts=nemesis.broken_parts + part_names,
        encounters=(*nemesis.encounters, NemesisEncounter(campaign.region.team_index, team_won, hero.name)),
    )
    if part_names:
        text = f"Broken for good: {nemesis.name}'s {' and '.join(part_names)}."
        emit_rules_message(campaign, context, NEMESIS_RULE_ID, text=text, tone="good")
    if team_won and (trick_text := teach_nemesis_next_trick(campaign)):
        emit_rules_message(campaign, context, NEMESIS_RULE_ID, text=trick_text, tone="bad")
