"""The simulator's reports and experiments."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from ai.playtest.statistics import compute_paired_confidence_interval, compute_wilson_interval
from tui.lab.report_csv import format_report_csv

FIGHT_FLAGS = "first-blood --seed 1 --size 2 --jobs 1"


def run_sim_json(remnant, flags):
    result = remnant(f"sim {flags} --json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def clear_cpu_time(report):
    return report | {"cpu_seconds": 0}


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_report_matches_the_event_log(remnant, rules):
    report = run_sim_json(
        remnant, f"first-blood --rules {rules} --team sage --seed 3 --fights 5 --jobs 1 --log log"
    )
    events = [json.loads(line) for line in Path("log").read_text().splitlines()]
    result_counts = Counter(event["result"] for event in events if event["event"] == "ended")
    assert [report[key] for key in ("fights", "wins", "losses")] == [
        5,
        result_counts["Victory"],
        result_counts["Defeat"],
    ]
    assert {event["fight"] for event in events} == set(range(5))
    assert sum(report["rounds"].values()) == 5
    assert report["mean_rounds"] * 5 == pytest.approx(
        sum(event["event"] == "round_began" for event in events)
    )
    beowolf_row = next(entry for entry in report["combatants"] if entry["name"] == "Beowolf")
    hits = [event for event in events if event["event"] == "harmed" and event["target"].startswith("Beowolf")]
    assert beowolf_row["damage_taken"] * beowolf_row["appearances"] == pytest.approx(
        sum(hit["amount"] for hit in hits)
    )
    assert report["dust_spent"]
    assert min(report["actions"], report["cpu_seconds"], len(report["usage"])) > 0
    roll = next(event for event in events if event["event"] == "roll" and event["kind"] == "attack")
    assert roll.keys() >= {"actor", "dice", "bonus", "against", "success", "chance"}
    assert ("cool" in roll) == (rules == "roc")


def test_results_do_not_depend_on_jobs(remnant):
    serial_report, parallel_report = (
        run_sim_json(remnant, f"--seed 5 --fights 6 --jobs {jobs} --log log{jobs}") for jobs in (1, 2)
    )
    assert clear_cpu_time(serial_report) == clear_cpu_time(parallel_report)
    assert Path("log1").read_text() == Path("log2").read_text()


def test_reported_command_reproduces_the_simulated_fight(remnant):
    seeds = run_sim_json(remnant, "--seed 10 --fights 5 --jobs 1 --difficulty deadly --replays out")["seeds"]
    assert len({entry["margin"] for entry in seeds.values()}) > 1
    watched = remnant(seeds["worst"]["command"].removeprefix("remnant ") + " --plain --watch").out
    replayed = remnant("replay out/worst.json --plain", "r\n" * 31).out
    assert f"{seeds['worst']['result']} in round" in watched
    rolls = [
        [line.removeprefix("> ") for line in out.splitlines() if "] " in line and ": [" in line]
        for out in (watched, replayed)
    ]
    assert rolls[0] == rolls[1] != []


def test_report_lists_unused_abilities(remnant):
    Path("p.toml").write_text(
        "[foes.beowolf]\nphases = [{ below = 1, text = 'Late.' }]\n"
        "abilities = [{ name = 'claw', damage = 1, reach = 300 }, { name = 'howl', damage = 1, phase = 1 }]"
    )
    unused = run_sim_json(remnant, f"{FIGHT_FLAGS} --fights 3 --pack p.toml")["never_used"]
    assert [entry["ability"] for entry in unused if entry["name"] == "Beowolf"] == ["howl"]


def test_comparison_uses_the_same_seeds(remnant):
    report = run_sim_json(
        remnant,
        f"{FIGHT_FLAGS} --fights 6 --set rules.d6.aura=99 --versus foes.beowolf.abilities.0.damage=50d6"
        " --versus foes.beowolf.d6.health=200",
    )
    single_report = run_sim_json(remnant, f"{FIGHT_FLAGS} --fights 6 --set rules.d6.aura=99")
    difference = report["difference"]
    assert clear_cpu_time(report["a"]) == clear_cpu_time(single_report)
    assert (
        difference["seeds_gained"] - difference["seeds_lost"]
        == report["b"]["wins"] - single_report["wins"]
        < 0
    )
    unchanged_report = run_sim_json(remnant, f"{FIGHT_FLAGS} --fights 2 --versus foes.ursa.health=1")
    assert (
        unchanged_report["difference"]["win_rate"],
        "changes nothing" in unchanged_report["notes"][0],
    ) == (0, True)


def test_override_without_ruleset_applies_to_both_compared_rulesets(remnant):
    flags = f"{FIGHT_FLAGS} --fights 3 --set foes.beowolf.health=1"
    report = run_sim_json(remnant, f"{flags} --versus rules=roc")
    single_report = run_sim_json(remnant, f"{flags} --rules roc")
    assert (report["b"]["rounds"], report["b"]["combatants"]) == (
        single_report["rounds"],
        single_report["combatants"],
    )


def test_sweep_outputs_one_row_per_value(remnant):
    flags = f"sim {FIGHT_FLAGS} --fights 2 --sweep foes.beowolf.health=1..21:10"
    rows = list(csv.DictReader(io.StringIO(remnant(f"{flags} --csv").out)))
    assert [(row["value"], row["fights"]) for row in rows] == [("1", "2"), ("11", "2"), ("21", "2")]
    assert [line.split()[0] for line in remnant(flags).out.splitlines()[-3:]] == ["1", "11", "21"]


def test_search_confirms_its_bisection_on_fresh_seeds(remnant):
    report = run_sim_json(
        remnant,
        f"{FIGHT_FLAGS} --fights 4 --sweep encounters.first-blood.foes.beowolf.count=1..9 --target 40%",
    )
    rates = {point["value"]: point["win_rate"] for point in report["points"]}
    assert len(rates) == 5
    assert any(rates[value] >= 0.4 > rates.get(value + 1, 1) for value in rates)
    nearest = report["nearest"]
    assert nearest["seed"] >= 1 + 3 * 4  # after the seeds of the bisection and of two refinements
    fresh_report = run_sim_json(
        remnant,
        f"{FIGHT_FLAGS} --fights 12 --seed {nearest['seed']}"
        f" --set encounters.first-blood.foes.beowolf.count={nearest['value']}",
    )
    assert [nearest[key] for key in ("win_rate", "fights", "teams")] == [
        fresh_report[key] for key in ("win_rate", "fights", "teams")
    ]
    assert nearest["reached"] == (abs(nearest["win_rate"] - 0.4) <= 0.05)


def test_csv_escapes_formula_prefixes():
    text = format_report_csv(
        {"never_used": [{"name": "=1+1", "ability": "claw"}], "encounter": "@x", "seed": -4}
    )
    assert text.splitlines()[1] == "'=1+1: claw,'@x,-4"


def test_wilson_interval_matches_reference_values():
    assert compute_wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_paired_interval_has_95_percent_coverage():
    rng, covered_count = Random(1), 0
    for _ in range(1000):
        outcome_counts = Counter(rng.choices(("gained", "lost", "same"), (15, 5, 80), k=100))
        low, high = compute_paired_confidence_interval(outcome_counts["gained"], outcome_counts["lost"], 100)
        covered_count += low <= 0.1 <= high
    assert 930 <= covered_count <= 975


def test_sigint_prints_a_partial_report(remnant):
    script = "import sys; from tui.cli.main import main; sys.exit(main())"
    flags = ["sim", "--fights", "1000000", "--jobs", "2", "--json", "--log", "log"]
    with subprocess.Popen(
        [sys.executable, "-c", script, *flags], stdout=subprocess.PIPE, process_group=0
    ) as sim:
        while sim.poll() is None and not (Path("log").exists() and Path("log").stat().st_size):
            time.sleep(0.02)
        os.killpg(sim.pid, signal.SIGINT)
        report = json.loads(sim.communicate(timeout=60)[0])
    assert sim.returncode == 130
    assert 0 < report["fights"] == Path("log").read_text().count('"event": "ended"')
