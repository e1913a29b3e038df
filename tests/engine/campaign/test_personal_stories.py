"""Personal arcs, story lines, highlights, deaths and epilogues."""

import json
import re
from collections import Counter

import pytest
from attrs import evolve

from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.camp import ArcChapterDecision, ScavengeDecision, list_unlocked_camp_scenes
from engine.campaign.fight_statistics import FightStatistics
from engine.campaign.personal.banter import emit_banter
from engine.campaign.personal.epilogues import build_epilogues
from engine.campaign.personal.fight_highlights import Highlight, find_fight_highlights
from engine.campaign.personal.history import HeroDeed, HeroHistory
from engine.campaign.presentation.story_rendering import render_story_text
from engine.campaign.presentation.templates import format_quotation
from engine.campaign.state import CampaignState
from engine.dice.sources import SeededDice
from engine.model import events as ev
from engine.model.action_context import ActionContext
from engine.model.hero_identity import PastPerson
from engine.model.state import FightOutcome
from engine.serialization.converter import converter
from engine.setup.character_spec import DRIVES
from tests.support.campaign_fixture import (
    FIGHT_TOML_TEMPLATE,
    advance_to_question,
    build_scene_toml,
    conclude_fight,
    get_page_text,
    open_pending_fight,
    select_by_labels,
    start_campaign_at_camp,
)
from tests.support.roc_combatants import build_fight

LIBRARY = load_builtin_library()
BRAWL = FIGHT_TOML_TEMPLATE.format(name="start")


def start_story(story=BRAWL, rules="d6", scars=False, **spec_changes):
    """Start a campaign with personal stories, applying `spec_changes` to every hero."""

    def change_spec(_, draft):
        return evolve(draft, spec=evolve(draft.spec, **spec_changes))

    return start_campaign_at_camp(rules, story, scars, change_spec, personal_stories=True)


def get_journal_text(runner):
    return "\n".join(entry.text for entry in runner.unsaved_journal_entries)


def list_labels(runner):
    return [item.label for item in runner.build_menu().options]


def list_chapters(campaign):
    return [talk for talk in list_unlocked_camp_scenes(campaign) if isinstance(talk, ArcChapterDecision)]


def kill_heroes(runner, *hero_indexes, won=True):
    fight = open_pending_fight(runner).fight
    fight.defeat_states |= dict.fromkeys(hero_indexes, "dead")
    conclude_fight(runner, won=won, fight=fight)


def make_chapter_due(campaign, hero_index, chapter_count):
    campaign.missions_done = 9
    campaign.update_hero_history(hero_index, fight_count=1, chapter_count=chapter_count)


@pytest.mark.parametrize(
    ("desire", "expected"),
    [
        ("to find my brother", '"To find my brother."'),
        ("Revenge!", '"Revenge!"'),
        ('  "be  rich",', "\"'be rich'.\""),
        ("“why me?”", '"Why me?"'),
        ('to be called "the Wall"', "\"To be called 'the Wall'.\""),
        ("{hero} and money,", '"{hero} and money."'),
    ],
)
def test_desire_is_quoted_as_a_sentence(desire, expected):
    assert format_quotation(desire) == expected


def test_past_person_has_their_own_pronouns_and_relation():
    campaign = start_story(past=PastPerson("Moss", "old rival", "he"), desire="").campaign
    text = "{past}, {past.relation}: {past.They} {past:is/are}. {actor.desire}"
    assert render_story_text(campaign, text) == 'Moss, old rival: He is. "To be of some use."'


def test_a_desire_inside_speech_takes_single_quotes():
    campaign = start_story(desire="revenge").campaign
    text = '"Hm," she says. "It says: {actor.desire} Well." So: {actor.desire}'
    assert (
        render_story_text(campaign, text) == """"Hm," she says. "It says: 'Revenge.' Well." So: "Revenge.\""""
    )


@pytest.mark.parametrize("drive", DRIVES)
def test_four_heroes_with_one_drive_get_four_arcs(drive):
    arc_ids = [hero.history.arc_id for hero in start_story(drive=drive).campaign.heroes]
    assert len(set(arc_ids)) == 4
    assert [LIBRARY.arcs[arc_id].drive for arc_id in arc_ids] == [drive, drive, None, None]


def test_first_chapter_of_every_hero_is_offered():
    conclude_fight(runner := start_story())
    advance_to_question(runner, "camp")
    assert [chapter.actor for chapter in list_chapters(runner.campaign)] == [0, 1, 2, 3]


def test_the_players_arc_is_complete_after_five_outings():
    campaign = (runner := start_story()).campaign
    assert list_chapters(campaign) == []
    conclude_fight(runner)
    actors = []
    for missions_done in range(1, 7):
        advance_to_question(runner, "camp")
        campaign.missions_done = missions_done
        actors.append((chapter := list_chapters(campaign)[0]).actor)
        runner.apply_decision(chapter)
        select_by_labels(runner, list_labels(runner)[0])
        if runner.question_kind == "fight":
            conclude_fight(runner)
        advance_to_question(runner, "camp")
        assert list_chapters(campaign) == [], "only one chapter is played in each stay"
    assert actors == [0, 1] * 3
    assert [bool(hero.history.epithet) for hero in campaign.heroes] == [True, True, False, False]


@pytest.mark.parametrize("arc_id", LIBRARY.arcs)
def test_each_choice_that_ends_an_arc_has_its_own_epithet_and_epilogue(arc_id):
    runner = start_story(desire="revenge!", past=PastPerson("Moss", "old rival", "he"))
    campaign, arc = runner.campaign, LIBRARY.arcs[arc_id]
    campaign.update_hero_history(2, arc_id=arc_id)
    make_chapter_due(campaign, 2, chapter_count=0)
    runner.apply_decision(list_chapters(campaign)[0])
    assert re.search(r""": ("Revenge!"|'Revenge!')""", get_page_text(runner))
    assert "Moss" in get_page_text(runner)
    approaches = arc.scenes[arc.chapters[-1]].approaches
    outcomes = set()
    for index, approach in enumerate(approaches):
        runner.campaign = campaign.clone_state()
        runner.campaign.update_hero_history(2, flags=approach.needs.personal, chapter_count=3)
        prompt = runner.campaign.question
        runner.campaign.replace_prompt(evolve(prompt, scene=f"{arc_id}/{arc.chapters[-1]}"))
        action = next(item.action for item in runner.build_menu().options if item.action.index == index)
        runner.apply_decision(action)
        epilogue = build_epilogues(runner.campaign)[2]
        assert epilogue.title.startswith(f"{campaign.heroes[2].name}, ")
        outcomes |= {epilogue.title, *(line.text for line in epilogue.lines if "Moss" in line.text)}
    assert len(outcomes) == 2 * len(approaches) == 6


def test_an_arc_ends_with_the_death_of_its_hero():
    campaign = (runner := start_story()).campaign
    campaign.update_hero_history(1, arc_id="the-other-one")
    campaign.assigned_arc_ids += ("the-other-one",)
    make_chapter_due(campaign, 1, chapter_count=1)
    runner.apply_decision(list_chapters(campaign)[0])
    kill_heroes(runner, 1)
    advance_to_question(runner, "camp")
    assert "When the flour settles" not in get_journal_text(runner)
    assert campaign.heroes[1].history.arc_id not in ("", "the-other-one")
    assert campaign.heroes[1].history.chapter_count == 0


def test_a_personal_flag_dies_with_its_hero():
    story = build_scene_toml('{ label = "Swear", who = "hero", success.set_personal = ["oath"] }') + (
        'victory.go = "after"\n[acts.test.scenes.after]\ntitle = "After"\ntext = "Later."\ngo = "done"\n'
        'asides = [{ needs.personal = ["oath"], text = "{actor} swore." },'
        ' { needs.bequeathed = ["oath"], text = "{fallen} had sworn." }]\n'
        'approaches = [{ label = "A", success = {} }, { label = "B", success = {} },'
        ' { label = "Keep it", needs.personal = ["oath"], success = {} }]'
    )
    for dead_indexes, expected_text, expected_labels in (
        ((1,), "Sable swore.", ["A", "B", "Keep it"]),
        ((0, 1), "Sable had sworn.", ["A", "B"]),
    ):
        runner = start_story(story)
        select_by_labels(runner, "Set out")
        select_by_labels(runner, "Swear")
        kill_heroes(runner, *dead_indexes)
        advance_to_question(runner, "scene")
        assert [line.text for line in runner.build_page().lines] == ["Later.", expected_text]
        assert list_labels(runner) == expected_labels


def test_a_survivor_takes_the_dead_heros_role_in_the_fights_result():
    campaign = (runner := start_story(BRAWL + 'victory.text = "{second} cheers."')).campaign
    campaign.update_bond(campaign.get_bond(1, 3), strength=4)
    kill_heroes(runner, 1)
    assert f"{campaign.heroes[3].name} cheers." in get_page_text(runner)


def test_a_death_has_last_words_a_memorial_and_an_heir():
    campaign = (runner := start_story()).campaign
    campaign.update_bond(campaign.get_bond(1, 3), strength=4)
    dead_hero, heir = campaign.heroes[1], campaign.heroes[3]
    kill_heroes(runner, 1)
    assert [key.startswith("last-words") for key in campaign.used_line_keys[-2:]] == [True, False]
    assert runner.build_page().title == f"For {dead_hero.name}"
    assert list_labels(runner)[0] == heir.name
    select_by_labels(runner, heir.name)
    assert runner.question_kind == "improving"
    advance_to_question(runner, "camp")
    assert campaign.heroes[3].history.find_deed("heirloom").detail == dead_hero.spec.weapon.name
    assert campaign.used_line_keys[-1].startswith("camp-bereaved"), "nobody jokes after a death"
    epilogues = build_epilogues(campaign)
    assert [epilogue.is_dead for epilogue in epilogues] == [False] * 4 + [True]
    assert dead_hero.spec.weapon.name in epilogues[3].lines[0].text


def test_the_player_builds_a_recruit_who_inherits_the_weapon():
    campaign = (runner := start_story()).campaign
    weapon, teammates = campaign.heroes[0].spec.weapon, [hero.sheet for hero in campaign.heroes[1:]]
    kill_heroes(runner, 0)
    select_by_labels(runner, "Whoever comes next")
    advance_to_question(runner, "recruiting")
    select_by_labels(runner, "Build the recruit")
    select_by_labels(runner, "Name", "Quillon")
    select_by_labels(runner, "Attributes")
    choices = [choice for item in runner.build_menu().options[1:] for choice in item.open_submenu().options]
    assert any("would have to change" in (choice.disabled_reason or "") for choice in choices)
    runner.campaign = converter.structure(
        json.loads(json.dumps(converter.unstructure(campaign))), CampaignState
    )
    runner.campaign.content = campaign.content
    for label in ("Done", "Done", "Quillon joins"):
        select_by_labels(runner, label)
    recruit = runner.campaign.heroes[0]
    assert (recruit.name, recruit.spec.weapon, recruit.history.is_dead) == ("Quillon", weapon, False)
    assert [hero.sheet for hero in runner.campaign.heroes[1:]] == teammates


def test_the_whole_team_can_die():
    campaign = (runner := start_story(BRAWL + 'defeat.text = "{hero} limps home."')).campaign
    names = {hero.name for hero in campaign.heroes}
    kill_heroes(runner, 0, 1, 2, 3, won=False)
    advance_to_question(runner, "camp")
    assert "limps" not in get_journal_text(runner)
    assert names == {hero.name for hero in campaign.fallen_heroes}
    assert campaign.living_hero_indexes == [0, 1, 2, 3]


def test_highlights_come_from_events():
    fight = open_pending_fight(start_story()).fight
    fight.outcome = FightOutcome("Victory", "Won.", 0)
    events = [ev.DamageEvent("", 0, 4, 9), ev.DefeatEvent("", 0, "down")]
    for foe_id, hero_id, amount in ((4, 2, 5), (5, 1, 14), (6, 3, 2)):
        events += [ev.DamageEvent("", foe_id, hero_id, amount), ev.DefeatEvent("", foe_id, "destroyed")]
    assert [(item.hero_index, item.deed) for item in find_fight_highlights(fight, events, range(4))] == [
        (0, HeroDeed("fell", foe="a Beowolf")),
        (1, HeroDeed("heavy-hit", foe="a Beowolf", amount=14)),
        (3, HeroDeed("last-blow", foe="a Beowolf")),
    ]
    for species_name, expected_foe in (("Beowolf", "the Beowolf"), ("Wolf", "Beowolf")):
        boss_highlights = find_fight_highlights(
            fight, events[-2:], range(4), boss_names={"beowolf": species_name}
        )
        assert boss_highlights[0].deed == HeroDeed("boss", foe=expected_foe)


@pytest.mark.parametrize(("name", "expected_foe"), [("Nest A", "a Nest"), ("East Hive", "the East Hive")])
def test_highlight_names_a_nest_without_its_letter(name, expected_foe):
    fight = open_pending_fight(start_story()).fight
    fight.profiles[4] = evolve(fight.profiles[4], id="nest", name=name)
    (highlight,) = find_fight_highlights(fight, [ev.DamageEvent("", 4, 0, 9)], range(4))
    assert highlight.deed.foe == expected_foe


def test_dispatch_is_not_the_heaviest_hit():
    events = [ev.DamageEvent("roc.attack", 1, 0, 9), ev.DamageEvent("roc.tier.dispatch", 1, 0, 226)]
    (highlight,) = find_fight_highlights(build_fight("Aa").fight, events, range(1))
    assert highlight.deed.amount == 9


def test_a_highlight_reaches_the_journal_and_the_epilogue():
    campaign = (runner := start_story()).campaign
    highlights = (Highlight(2, HeroDeed("boss", foe="the Gorgon"), 1),)
    conclude_fight(runner, statistics=FightStatistics(Counter(), Counter(), Counter(), highlights))
    assert "the Gorgon" in get_journal_text(runner)
    assert ["the Gorgon" in epilogue.lines[0].text for epilogue in build_epilogues(campaign)] == [
        index == 2 for index in range(4)
    ]


def test_a_history_keeps_the_best_deed_of_each_kind():
    history = HeroHistory()
    for kind, amount in (("spree", 5), ("spree", 3), ("long-shot", 10), ("long-shot", 25)):
        history = history.add_deed(HeroDeed(kind, amount=amount))
    assert [deed.amount for deed in history.deeds] == [5, 10]


@pytest.mark.parametrize("won", [True, False])
def test_every_ending_has_an_epilogue_for_each_hero(won):
    campaign = (runner := start_story(rules="roc")).campaign
    campaign.mission_index = 1
    conclude_fight(runner, won=won)
    titles = []
    while not campaign.ending:
        titles.append(runner.build_page().title)
        select_by_labels(runner, list_labels(runner)[0])
    assert [title for title in titles if title in [hero.name for hero in campaign.heroes]] == [
        hero.name for hero in campaign.heroes
    ]
    futures = [
        line for key in campaign.used_line_keys if (line := LIBRARY.lines[key.split()[0]]).won is not None
    ]
    assert [line.won for line in futures] == [won] * 4


def test_banter_fits_the_pair_without_repeating():
    campaign = start_story(temperament="proud").campaign
    campaign.used_line_keys = ()
    for _ in range(30):
        emit_banter(campaign, ActionContext(SeededDice(0)), "camp")
    lines = [LIBRARY.lines[key.split()[0]] for key in campaign.used_line_keys]
    assert {name for line in lines for name in line.needs.temperaments + line.partner_temperaments} == {
        "proud"
    }
    assert {line.min_bond for line in lines} == {0}
    texts = [line.text for line in campaign.result_lines]
    assert len(texts) == len(set(texts)) > 10


def test_no_scavenging_scene_repeats_while_another_is_available():
    campaign = (runner := start_campaign_at_camp("roc")).campaign
    scene_count = sum(scene.unlock == "scavenge" for scene in campaign.content.scenes.values())
    scene_ids = []
    for _ in range(2 * scene_count):
        runner.apply_decision(ScavengeDecision())
        scene_ids.append(campaign.pop_step().scene)
        campaign.scavenged, campaign.outing = False, None
    assert len(set(scene_ids[:scene_count])) == scene_count
    assert scene_ids[scene_count:] == scene_ids[:scene_count]


def test_each_pair_and_hero_gets_a_different_camp_scene():
    campaign = (runner := start_campaign_at_camp("roc")).campaign
    campaign.bonds = tuple(evolve(bond, strength=8) for bond in campaign.bonds)
    for hero_index in campaign.hero_indexes:
        campaign.update_hero(hero_index, felled=12, channelled=5)
    scene_ids = []
    while talks := list_unlocked_camp_scenes(campaign):
        runner.apply_decision(talks[0])
        scene_ids.append(campaign.pop_step().scene)
        campaign.talk_count, campaign.outing = 0, None
    scenes = LIBRARY.acts["camp-life"].scenes
    assert sorted(scene_ids) == sorted(name for name in scenes if scenes[name].unlock != "scavenge")


def test_the_recap_starts_at_the_beginning_of_the_last_scene():
    story = build_scene_toml('{ label = "Go", success.text = "R1\\n\\nR2" }').replace(
        "It begins.", "P1\\n\\nP2\\n\\nP3\\n\\nP4"
    )
    runner = start_campaign_at_camp(story=story + 'about = "Wolves."')
    select_by_labels(runner, "Set out")
    select_by_labels(runner, "Go")
    assert [line.text for line in runner.build_recap_lines()[3:]] == ["P1", "P2", "P3", "P4", "R1", "R2"]
    select_by_labels(runner, "Fight")
    assert [line.text for line in runner.build_recap_lines()[3:]] == ["Wolves."]


@pytest.mark.parametrize(
    ("weak", "strong", "expected"),
    [
        ("taunt", "taunt", "Every white mask swings round"),
        ("rally", "burst", "feel equal to it"),
        ("burst", "power-glyph", "across the barn floor"),
        ("luck", "phantasm", "very hard to see"),
    ],
)
def test_text_fits_the_semblance_effect(weak, strong, expected):
    content = campaigns.build_campaign_content(LIBRARY, "d6", "grey-salt")
    runner = start_campaign_at_camp()
    campaign = runner.campaign
    campaign.content = content
    campaign.heroes = tuple(
        evolve(hero, spec=evolve(hero.spec, semblance=evolve(hero.spec.semblance, weak=weak, strong=strong)))
        for hero in campaign.heroes
    )
    select_by_labels(runner, "Set out")
    campaign.replace_prompt(evolve(campaign.question, scene="the-wedding"))
    select_by_labels(runner, "Use a Semblance")
    assert expected in get_page_text(runner)
