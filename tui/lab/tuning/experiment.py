"""Runs a `TuningSearch` on simulated fights, and reports its result."""

from contextlib import suppress

from attrs import define, field

from ai.playtest.report import Report
from ai.playtest.win_rate_curve import WIN_RATE_TOLERANCE, FightSample
from content.library import ContentError
from content.validation.budget_report import format_budget_warning
from tui.lab.experiments import BatchLogs, Experiment, ExperimentPoint
from tui.lab.simulation_config import SimulationConfig
from tui.lab.tuning.levers import Edits, list_foe_ids, list_tuning_levers
from tui.lab.tuning.patch import format_overrides_as_pack
from tui.lab.tuning.paths import MAX_CHANGE_FACTOR
from tui.lab.tuning.search import EXPECTED_TOTAL_SHARE, SampleRequest, TuningSearch

BEFORE_LABEL, AFTER_LABEL = "before", "after"


def _apply_tuning_edits(config: SimulationConfig, edits: Edits) -> SimulationConfig:
    for edit in edits:
        config = config.apply_override(edit.key, str(edit.new_value))
    return config


def _build_tuning_edit_reports(edits: Edits) -> list[Report]:
    return [{"key": edit.key, "from": edit.old_value, "to": edit.new_value} for edit in edits]


@define(kw_only=True)
class TuningExperiment(Experiment):
    """`fights_per_point` is the size of the confirmation.

    `points` holds the first sample of the unchanged encounter, and then the latest confirmation.
    """

    target_win_rate: float
    max_rounds: float | None = None
    search: TuningSearch = field(init=False)
    _confirmed_edits: Edits | None = field(default=None, init=False)

    def __attrs_post_init__(self) -> None:
        skirmish = self.config.skirmish
        if not skirmish.encounter:
            raise ContentError("tuning needs an encounter: name one, as `remnant list encounters` shows them")
        self.config.build_simulator_config()
        levers = list_tuning_levers(self.config.library, skirmish.encounter, skirmish.rules)
        if not levers:
            raise ContentError(
                f"the encounter {skirmish.encounter!r} lists no foes, so it has no levers: "
                "give it `foes`, or use `sim --sweep KEY=RANGE --target RATE`"
            )
        self.search = TuningSearch(levers, self.target_win_rate, self.fights_per_point, self.max_rounds)

    def run_simulation_batches(self) -> BatchLogs:
        self.planned_fight_count = round(EXPECTED_TOTAL_SHARE * self.fights_per_point)
        requests, seed_offset = self.search.run_tuning_search(), 0
        with suppress(StopIteration):
            request = next(requests)
            while True:
                yield from self._simulate_sample_request(request, seed_offset)
                seed_offset += request.fight_count
                request = requests.send(
                    list(map(FightSample.from_statistics, self.paired_statistics.statistics))
                )
        self.planned_fight_count = self.played_fight_count
        if self.search.status == "unreachable":
            del self.points[1:]

    def _simulate_sample_request(self, request: SampleRequest, seed_offset: int) -> BatchLogs:
        self.stage, config = request.stage, self.config.copy_with_seed_offset(seed_offset)
        configs = [_apply_tuning_edits(config, edits) for edits in request.candidates]
        if request.stage == "Confirming":
            (self._confirmed_edits,) = request.candidates
            del self.points[1:]
            return self._simulate_experiment_points([(AFTER_LABEL, configs[0])], request.fight_count)
        if not self.points:
            return self._simulate_experiment_points([(BEFORE_LABEL, config)], request.fight_count)
        return self._simulate_configs(
            configs, request.fight_count, reserved_fight_count=self.fights_per_point
        )

    @property
    def experiment_point_for_replays(self) -> ExperimentPoint:
        return self.points[-1] if self._confirmed_edits == self.search.edits else self.points[0]

    def _format_tuning_verdict(self, win_rate: float) -> str:
        search, target = self.search, f"{self.target_win_rate:.0%}"
        fight_count = self.experiment_point_for_replays.statistics.fight_count
        measured = f"{win_rate:.1%} of {fight_count:,} fights on fresh seeds"
        if search.status == "reached":
            subject = "With this change the team" if search.edits else "No change is needed: the team"
            return f"{subject} wins {measured}, for a target of {target}."
        if search.status == "missed":
            return (
                f"The best change found wins {measured}, over {100 * WIN_RATE_TOLERANCE:.0f} points from "
                f"{target}: run it again with more --fights."
            )
        if search.status == "unfinished":
            return (
                "Unfinished: this change is not confirmed." if search.edits else "Unfinished: no change yet."
            )
        closest = search.samples[search.find_candidate_closest_to_target()]
        advice = (
            "Longer fights do reach it: raise --max-rounds."
            if search.is_blocked_by_round_limit
            else "Change the design, starting from the main cause."
        )
        return (
            f"No lever reaches {target} within {search.round_limit:.1f} rounds on average, "
            f"alone or combined, with each number changed by up to a factor of {MAX_CHANGE_FACTOR} "
            f"or a few points. The closest try won {closest.win_rate:.0%} of {closest.fight_count:,} fights. "
            f"{advice}"
        )

    def _list_tuning_side_effects(self) -> list[str]:
        """Return the side effects of the confirmed edits."""
        library, skirmish, keys = (
            self.config.library,
            self.config.skirmish,
            [edit.key for edit in self.search.edits],
        )
        notes = []
        if self.search.is_limit_relaxed:
            notes.append(
                "No change that was tried reached the target in a fight of about the present length."
            )
        for foe_id in dict.fromkeys(key.split(".")[1] for key in keys if key.startswith("foes.")):
            is_shared = ("foes", foe_id) not in library.source_files or any(
                foe_id in list_foe_ids(library, encounter)
                for name, encounter in library.encounters.items()
                if name != skirmish.encounter
            )
            if is_shared:
                notes.append(f"The patch changes {library.foes[foe_id].name} in every fight that has it.")
        if shared_keys := [key for key in keys if skirmish.rules not in key.split(".")[2:]]:
            notes.append(f"Every ruleset shares {' and '.join(shared_keys)}.")
        tuned_library = self.experiment_point_for_replays.config.library
        if warning := format_budget_warning(tuned_library, library, skirmish.rules, skirmish.encounter):
            notes.append(f"With the patch, {warning}.")
        return notes

    def build_report(self) -> Report:
        search, before = self.search, self.points[0].build_report()
        is_finished = search.status != "unfinished"
        after = (
            self.experiment_point_for_replays.build_report()
            if search.status in ("reached", "missed")
            else None
        )
        result = after or before
        overrides = [(edit.key, str(edit.new_value)) for edit in search.edits]
        closest_edits = search.find_candidate_closest_to_target() if search.status == "unreachable" else ()
        return {
            "encounter": before["encounter"],
            "rules": before["rules"],
            "seed": before["seed"],
            "target": self.target_win_rate,
            "status": search.status,
            "reached": search.status == "reached",
            "verdict": self._format_tuning_verdict(result["win_rate"]),
            "overrides": [edit.format_override() for edit in search.edits],
            "changes": _build_tuning_edit_reports(search.edits),
            "patch": format_overrides_as_pack([*self.config.library.sources.overrides, *overrides])
            if overrides or after
            else "",
            **{
                key: result[key] if is_finished else None
                for key in ("win_rate", "win_rate_ci", "mean_rounds")
            },
            "max_rounds": search.round_limit,
            "closest": [edit.format_override() for edit in closest_edits],
            "levers": [
                {
                    "name": entry.lever.name,
                    "effect": search.compute_score_change_per_step(entry),
                    "win_rate_change": entry.changed.win_rate - entry.unchanged.win_rate,
                    "round_change": entry.round_change,
                    "fights": entry.changed.fight_count,
                    "changes": _build_tuning_edit_reports(entry.edits),
                }
                for entry in search.measurements
            ],
            "total_fights": self.played_fight_count,
            "before": before,
            "after": after,
            "notes": self._list_tuning_side_effects() if after else [],
        }
