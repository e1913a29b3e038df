"""Minimal stories, scripted dice and helpers that advance a campaign."""

import tomllib
from collections import Counter
from random import Random

from attrs import evolve

from ai.campaign_policy import suggest_campaign_decision
from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.challenge_level import SetChallengeDecision, ToggleIronmanDecision
from engine.campaign.fight_statistics import FightStatistics
from engine.campaign.fights import ConcludeFightDecision
from engine.campaign.runner import CampaignRunner
from engine.campaign.team_selection import SelectHeroDecision, SetDeathRuleDecision
from engine.dice.sources import SeededDice
from engine.model.state import FightOutcome
from engine.runner import FightRunner

RULESET_IDS = ("d6", "roc")
BASE_CAMPAIGN_TOML = """
[campaigns.test]
name = "Test"
about = "A test."
acts = ["test", "camp-life"]
lien = 100
clock = 4
threat_step = 2
[acts.test]
name = "Only Act"
missions.first = { name = "First", place = "A", about = "Go.", start = "start", lien = 80, milestone = true }
missions.last = { name = "Last", place = "There", about = "Go on.", start = "last" }
fights.last = { name = "Last", kind = "grimm", finale = true, victory.go = "good", defeat.go = "bad" }
endings.good = { title = "Good", text = "Well done, {hero}." }
endings.bad = { title = "Bad", text = "Alas." }
"""
FIGHT_TOML_TEMPLATE = """
[acts.test.fights.{name}]
name = "Brawl"
map = "emerald-ridge"
foes = [{{ id = "beowolf", count = 3 }}]
go = "done"
defeat.threat = 1
"""


def build_story_library(story, personal_stories=False):
    library = load_builtin_library().copy_library()
    library.add_tables_without_validation("test", tomllib.loads(BASE_CAMPAIGN_TOML + story))
    library.campaigns["test"] = evolve(library.campaigns["test"], personal_stories=personal_stories)
    return library


def build_scene_toml(*approaches):
    """Return TOML for a scene with `approaches` and two neutral ones, followed by a fight."""
    neutral_approaches = ['{ label = "Wait", success = {} }'] * 2
    scene = '[acts.test.scenes.start]\ntitle = "Start"\ntext = "It begins."\ngo = "brawl"\n'
    return (
        f"{scene}approaches = [{', '.join([*approaches, *neutral_approaches])}]"
        + FIGHT_TOML_TEMPLATE.format(name="brawl")
    )


class QueuedDice(SeededDice):
    """Returns the queued `faces` for d6 and d10 rolls, and seeded rolls otherwise."""

    def __init__(self):
        super().__init__(0)
        self.faces = []

    def roll_die(self, sides):
        seeded_face = super().roll_die(sides)
        return self.faces.pop(0) if self.faces and sides in (6, 10) else seeded_face


def start_campaign_at_camp(
    rules="d6",
    story=None,
    scars=False,
    transform_member=None,
    challenge="standard",
    is_ironman=False,
    personal_stories=False,
):
    """Start at the first camp with a premade team, mapped by `transform_member(index, draft)`."""
    content = campaigns.build_campaign_content(
        build_story_library(story or FIGHT_TOML_TEMPLATE.format(name="start"), personal_stories),
        rules,
        "test",
    )
    team_draft = campaigns.build_team_draft(load_builtin_library(), "sage")
    if transform_member:
        team_draft = evolve(
            team_draft,
            members=tuple(transform_member(index, member) for index, member in enumerate(team_draft.members)),
        )
    runner = CampaignRunner.start_campaign(content, 0, team_draft)
    runner.dice = QueuedDice()
    runner.apply_decision(SelectHeroDecision())
    if is_ironman:
        runner.apply_decision(ToggleIronmanDecision())
    runner.apply_decision(SetChallengeDecision(challenge))
    if runner.question_kind == "mortality":
        runner.apply_decision(SetDeathRuleDecision(scars))
    return runner


def find_menu_item(menu, label):
    return next(item for item in menu.options if item.label.startswith(label))


def select_by_labels(runner, *labels):
    """Follow `labels` through nested menus and apply the decision. An unmatched label is text input."""
    menu = runner.build_menu()
    for label in labels:
        is_text_input = menu.text_input and not any(item.label.startswith(label) for item in menu.options)
        item = menu.text_input.build_item(label) if is_text_input else find_menu_item(menu, label)
        menu = item.open_submenu() if item.open_submenu else None
    return runner.apply_decision(item.action)


def advance_to_question(runner, question_kind):
    """Apply the suggested decisions until `question_kind` is pending."""
    for _ in range(30):
        if runner.question_kind == question_kind:
            return
        runner.apply_decision(suggest_campaign_decision(runner.campaign))
    raise AssertionError(f"expected question_kind {question_kind!r}, got {runner.question_kind!r}")


def open_pending_fight(runner):
    """Advance to the next fight and return its `FightRunner`, before any action."""
    advance_to_question(runner, "fight")
    if not runner.is_fighting:
        select_by_labels(runner, "Fight")
    scenario = runner.build_scenario()
    controllers = dict.fromkeys(range(len(scenario.participants)), "tactician")
    return FightRunner.start_fight(
        runner.campaign.content.rules, scenario, runner.fight_seed, controllers=controllers
    )[0]


def conclude_fight(runner, won=True, fight=None, statistics=None):
    """Conclude `fight`, by default the unplayed pending one, as a victory if `won` or else a defeat."""
    fight = fight or open_pending_fight(runner).fight
    fight.outcome = FightOutcome("Victory", "Won.", 0) if won else FightOutcome("Defeat", "Lost.", 1)
    return runner.apply_decision(
        ConcludeFightDecision(fight, statistics or FightStatistics(Counter(), Counter(), Counter()))
    )


def get_page_text(runner):
    page = runner.build_page()
    return "\n".join(line.text for line in page.result_lines + page.lines)


def choose_bond_gains(rng, entity_ids):
    return Counter({tuple(sorted(rng.sample(entity_ids, 2))): 3} if len(entity_ids) > 1 else {})


def play_random_decision(runner, rng: Random):
    """Apply a random legal decision. A pending fight gets a random outcome and random damage."""
    if runner.is_fighting:
        fight, hero_ids = open_pending_fight(runner).fight, range(len(runner.campaign.living_hero_indexes))
        for entity_id in hero_ids:
            fight.aura[entity_id] = rng.randint(0, fight.aura[entity_id])
            if runner.campaign.campaign_rules.heroes_can_die and rng.random() < 0.03:
                fight.defeat_states[entity_id] = "dead"
        counts = Counter({entity_id: rng.randrange(5) for entity_id in hero_ids})
        bond_gains = choose_bond_gains(rng, hero_ids)
        return conclude_fight(
            runner,
            won=rng.random() < 0.7,
            fight=fight,
            statistics=FightStatistics(counts, counts, bond_gains),
        )
    menu = runner.build_menu()
    while True:
        item = rng.choice(
            [item for item in menu.options if not item.disabled_reason] or runner.build_menu().options
        )
        if item.action and not item.disabled_reason:
            return runner.apply_decision(item.action)
        menu = item.open_submenu() if item.open_submenu else runner.build_menu()
