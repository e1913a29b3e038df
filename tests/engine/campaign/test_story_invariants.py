"""Properties of the text of whole playthroughs, with random decisions, outcomes and deaths."""

import re
from collections import Counter
from functools import cache
from random import Random
from typing import get_args

import pytest
from attrs import define, evolve, field

from content.factories import campaigns
from content.library import load_builtin_library
from content.validation.story import iter_story_node_results
from engine.campaign.builder.hero_generator import generate_team_draft
from engine.campaign.camp import StartMissionDecision, list_unlocked_camp_scenes
from engine.campaign.fight_statistics import FightStatistics
from engine.campaign.fights import AcceptDefeatDecision
from engine.campaign.personal.fight_highlights import Highlight
from engine.campaign.personal.history import HeroDeed
from engine.campaign.presentation import story_rendering
from engine.campaign.presentation.campaign_summary import list_all_heroes
from engine.campaign.requirements import meets_requirements
from engine.campaign.runner import CampaignRunner
from engine.campaign.team_selection import SelectHeroDecision, SetDeathRuleDecision
from engine.definitions.personal_schema import DeedKind
from tests.support.campaign_fixture import choose_bond_gains, conclude_fight, open_pending_fight

LIBRARY = load_builtin_library()
SEEDS = range(6)
FIGHT_DEED_KINDS = [kind for kind in get_args(DeedKind) if kind not in ("scar", "heirloom", "service")]
# The texts that are about a dead hero.
DEATH_TEXTS = {
    paragraph
    for line in LIBRARY.lines.values()
    if line.occasion in ("last-words", "memorial", "epilogue-deed", "epilogue-fallen")
    for text in line.texts
    for paragraph in story_rendering.split_paragraphs(text)
}
HERO_ROLE_PATTERN = re.compile(r"\{(hero|actor|partner|leader|second|third|fourth)\b")


@define
class Playthrough:
    runner: CampaignRunner
    texts: list[str] = field(factory=list)
    miscast_roles: list[tuple[str, str]] = field(factory=list)
    contract_ids_by_act: dict[int, set[str]] = field(factory=dict)
    tested_flags: set[str] = field(factory=set)


def conclude_random_fight(runner, rng):
    fight, campaign = open_pending_fight(runner).fight, runner.campaign
    entity_ids = range(len(campaign.living_hero_indexes))
    if campaign.campaign_rules.heroes_can_die and rng.random() < 0.2:
        death_count = min(len(entity_ids), rng.choice([1, 1, 2]))
        fight.defeat_states |= dict.fromkeys(rng.sample(entity_ids, death_count), "dead")
    highlights = tuple(
        Highlight(index, HeroDeed(kind, "", "a Grimm", 4, campaign.heroes[index - 1].name, "tail"), 0)
        for index, kind in enumerate(rng.sample(FIGHT_DEED_KINDS, len(entity_ids)))
    )
    counts, bond_gains = Counter(entity_ids), choose_bond_gains(rng, entity_ids)
    statistics = FightStatistics(counts, counts, bond_gains, highlights)
    conclude_fight(runner, won=rng.random() < 0.7, fight=fight, statistics=statistics)


def record_tested_flags(playthrough, parts):
    for part in parts:
        if meets_requirements(playthrough.runner.campaign, needs := evolve(part.needs, lien=0)):
            playthrough.tested_flags.update(needs.flags, needs.personal, needs.bequeathed)


def choose_decision(playthrough, rng):
    runner, campaign = playthrough.runner, playthrough.runner.campaign
    match runner.question_kind:
        case "camp":
            offered_ids = playthrough.contract_ids_by_act.setdefault(campaign.act_index, set())
            offered_ids.update(offer.contract for offer in campaign.contract_offers)
            record_tested_flags(playthrough, [campaign.next_mission])
            return [*list_unlocked_camp_scenes(campaign), StartMissionDecision()][0]
        case "defeat":
            return AcceptDefeatDecision()
        case "mortality":
            return SetDeathRuleDecision(scars=False)
        case "scene":
            scene = campaign.content.scenes[campaign.question.scene]
            record_tested_flags(playthrough, scene.asides + scene.approaches)
    items = [item for item in runner.build_menu().options if item.action and not item.disabled_reason]
    playthrough.texts += [text for item in items for text in (item.label, item.detail)]
    is_free_choice = runner.question_kind in ("scene", "memorial")
    return (rng.choice(items) if is_free_choice else items[0]).action


@cache
def play_grey_salt(seed):
    """Play to an ending, recording each hero placeholder that is filled with someone dead or absent."""
    content, rng = (
        campaigns.build_campaign_content(LIBRARY, "d6" if seed % 3 else "roc", "grey-salt"),
        Random(seed),
    )
    runner = CampaignRunner.start_campaign(content, seed, generate_team_draft(content, rng))
    playthrough, campaign, fill_placeholders = (
        Playthrough(runner),
        runner.campaign,
        story_rendering.fill_placeholders,
    )

    def fill_and_check(text, get_value):
        living_names = {campaign.heroes[index].name for index in campaign.living_hero_indexes}
        for role in HERO_ROLE_PATTERN.findall(text):
            if get_value(role).name not in living_names and not (role == "actor" and text in DEATH_TEXTS):
                playthrough.miscast_roles.append((role, text))
        return fill_placeholders(text, get_value)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(story_rendering, "fill_placeholders", fill_and_check)
        runner.apply_decision(SelectHeroDecision())
        while not campaign.ending:
            if runner.question_kind == "fight":
                conclude_random_fight(runner, rng)
            else:
                runner.apply_decision(choose_decision(playthrough, rng))
    record_tested_flags(playthrough, content.endings[campaign.ending].asides)
    playthrough.texts += [entry.text for entry in runner.unsaved_journal_entries]
    return playthrough


@pytest.mark.parametrize("seed", SEEDS)
def test_story_text_casts_only_living_present_heroes(seed):
    playthrough = play_grey_salt(seed)
    assert bool(playthrough.runner.campaign.fallen_heroes) == bool(seed % 3)
    assert playthrough.miscast_roles == []
    assert [text for text in playthrough.texts if re.search(r'[{}]|  |(?<!\w)""|\bthe fallen\b', text)] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_every_hero_has_a_distinct_epilogue(seed):
    campaign = play_grey_salt(seed).runner.campaign
    names = [hero.name for hero in list_all_heroes(campaign)]
    assert [epilogue.hero_name for epilogue in campaign.epilogues] == names
    assert len(names) == len(set(names)), "a recruit has a dead hero's name"
    texts = [line.text for epilogue in campaign.epilogues for line in epilogue.lines]
    assert len(texts) == len(set(texts))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_promise_has_a_payoff(seed):
    """A promise is a flag whose result states `stakes`. Its payoff is a page or option that needs it."""
    playthrough = play_grey_salt(seed)
    campaign = playthrough.runner.campaign
    results = [
        result
        for act in campaign.content.acts
        for scene in act.scenes.values()
        for _, result in iter_story_node_results(scene)
    ]
    promises = {flag for result in results if result.stakes for flag in result.set}
    routing_flags = {flag for result in results for branch in result.branches for flag in branch.needs.flags}
    lost_knowledge = {"two-eggs", "knows-linnet"} - {
        flag for hero in campaign.heroes for flag in hero.history.flags
    }
    paid_flags = playthrough.tested_flags | routing_flags | lost_knowledge
    if "smalt-told" in campaign.flags:
        paid_flags.add("owes-smalt")
    assert promises & set(campaign.flags) - paid_flags == set()


def test_contracts_fit_the_story():
    offered_ids = [
        {name for seed in SEEDS for name in play_grey_salt(seed).contract_ids_by_act[act_index]}
        for act_index in range(3)
    ]
    assert ["exhibition" in contract_ids for contract_ids in offered_ids] == [False] * 3
    assert ["harvest" in contract_ids for contract_ids in offered_ids] == [True, False, False]
