"""What `remnant check` reports about a pack's events, places, jobs and nemeses."""

import pytest

from content.factories.campaigns import build_campaign_content
from content.library import load_builtin_library
from content.loading.packs import apply_pack

APPROACHES = 'approaches = [{{ label = "A", success = {{ {result} }} }}, {{ label = "B", success = {{}} }}]\n'


def build_event_toml(event_id="x", when="arrival", text="Text.", result="", fields=""):
    return (
        f'[events.{event_id}]\nwhen = "{when}"\ntitle = "T"\ntext = "{text}"\n{fields}\n'
        + APPROACHES.format(result=result)
    )


def load_pack(tmp_path, text):
    (tmp_path / "pack.toml").write_text(text)
    return apply_pack(load_builtin_library(), tmp_path / "pack.toml")


def test_pack_adds_to_every_table(tmp_path):
    result = load_pack(
        tmp_path,
        build_event_toml(text="{person.They} {person:is/are} of {person.home}.", result="region.fear = -1")
        + '[places.x]\nname = "Mossgate"\nabout = "Green."\nbiome = "marsh"\nservice = "relay"\n'
        + '[jobs.x]\nname = "Weeding"\npurpose = "bounty"\nvictory.region.regard = 1\n'
        + '[nemeses.x]\nlike = "hive"\nnames = ["Mossback"]\n',
    )
    assert result.problems == []
    frontier = build_campaign_content(result.library, "roc", "frontier").frontier
    assert all("x" in table for table in (frontier.events, frontier.places, frontier.jobs, frontier.nemeses))


@pytest.mark.parametrize(
    ("text", "expected_problems"),
    [
        (
            build_event_toml("a", text="{person.weapon}", fields='needs.region.trades = ["docter"]')
            + build_event_toml("b", "road", "{person} waves.", result='region.sequel = "a"')
            + build_event_toml(
                "c", "sequel", fields='needs = { flags = ["unset"], region = { min_fear = 4, max_fear = 2 } }'
            )
            + build_event_toml("d", result='go = "e", region.fate = "dead"')
            + build_event_toml("e", "linked", "{person} speaks.")
            + build_event_toml("f", result='go = "done"'),
            [
                "events.a.text: unknown part of a placeholder 'weapon'",
                "events.a.needs.region.trades: unknown trade 'docter': did you mean doctor",
                "events.b: the role {person} may be vacant",
                "events.b.approaches[0].success.region.sequel: unknown `sequel` or `return` event 'a'",
                "events.c: nothing leads here",
                "events.c.needs: nothing sets this flag",
                "events.c.needs.region: a minimum is above its maximum",
                "events.d: 'e' uses {person} after a result with `region.fate`",
                "events.f.approaches[0].success.go: unknown scene, fight or ending 'done'",
            ],
        ),
        (
            '[places.x]\nname = "Sawpit"\nabout = "A."\nbiome = "town"\nservice = "rest"\n'
            '[jobs.x]\nname = "J"\npurpose = "story"\nvictory.go = "x"\n'
            '[nemeses.x]\nlike = "hive"\nfoe = "creep"\nlair = "{ruin} is near."\n'
            'tricks = [{ name = "T", about = "A.", '
            'borrows = { foe = "creep", ability = "fly", name = "f" } }]\n',
            [
                "places.x.name: another place has this name",
                "places.x.service: the activity 'rest' needs `is_service = true`",
                "jobs.x: nothing offers it",
                "jobs.x.victory: only an event's result has `go`",
                "nemeses.x: the role {ruin} may be vacant",
                "nemeses.x.tricks[0].borrows.ability: 'creep' has no ability named 'fly'",
                "nemeses.x.foe: 'creep' is no boss",
            ],
        ),
        (
            '[acts.camp-life.scenes.x]\ntitle = "T"\ntext = "{nemesis}"\nunlock = "scavenge"\ngo = "done"\n'
            + APPROACHES.format(result="region.fear = 1"),
            [
                "x.text: unknown placeholder 'nemesis'",
                "success.region: only an event, job, nemesis or activity",
            ],
        ),
    ],
    ids=["events", "other tables", "fixed story"],
)
def test_check_reports_each_problem(tmp_path, text, expected_problems):
    report = "\n".join(map(str, load_pack(tmp_path, text).problems))
    assert [problem for problem in expected_problems if problem not in report] == []
