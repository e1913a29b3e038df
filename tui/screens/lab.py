"""The Lab: its form, and the report of a running or finished experiment."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import ProgressBar

from ai.policies.registry import PolicyError
from content.library import ContentError
from saves.format import SaveError
from tui.lab.experiment_form import ExperimentForm, start_fight_from_seed
from tui.lab.experiment_worker import REPORT_INTERVAL_SECONDS, ExperimentWorker
from tui.lab.experiments import ExperimentPoint
from tui.lab.report_html import save_report_files
from tui.lab.report_text import render_experiment_report
from tui.screens.base import BaseScreen, ScreenContext
from tui.screens.bindings import BACK_BINDING
from tui.screens.skirmish_setup import SkirmishSetupScreen
from tui.session.replay import ReplayCursor
from tui.text_sanitizing import sanitize_line
from tui.threads import run_in_daemon_thread
from tui.widgets.canvas import Canvas
from tui.widgets.line_layout import justify_left_right, render_divider
from tui.widgets.scroll_panel import ScrollPanel


class LabScreen(SkirmishSetupScreen):
    def __init__(self, context: ScreenContext, form: ExperimentForm) -> None:
        form.sync_form_with_library()
        form.show_results = lambda worker: self.app.push_screen(ExperimentScreen(context, worker))
        form.show_message = self.show_notice
        super().__init__(context, form)


class ExperimentScreen(BaseScreen):
    """The report updates as fights finish. The digits open fights of the point that Tab selects."""

    BINDINGS = [
        Binding("1", "watch_fight('worst')", key_display="1 2 3"),
        Binding("2", "watch_fight('typical')"),
        Binding("3", "watch_fight('best')"),
        Binding("4", "play_fight('worst')", key_display="4 5 6"),
        Binding("5", "play_fight('typical')"),
        Binding("6", "play_fight('best')"),
        Binding("tab", "cycle_point(1)", key_display="Tab"),
        Binding("shift+tab", "cycle_point(-1)"),
        Binding("enter", "toggle_detail", key_display="Enter"),
        Binding("s", "save_report"),
        BACK_BINDING,
    ]

    def __init__(self, context: ScreenContext, worker: ExperimentWorker) -> None:
        super().__init__(context)
        self._experiment_worker = worker
        self._point_index = 0
        self._shows_detail = False
        self._report_panel = ScrollPanel(self.styler, self._render_report)
        self._progress_bar = ProgressBar(total=1, show_percentage=False, show_eta=False)

    def compose_content(self) -> ComposeResult:
        title = Text("The Lab", "title")
        yield Canvas(self.styler, lambda width, _: [render_divider(title, width)], id="heading")
        yield self._report_panel
        yield Horizontal(self._progress_bar, Canvas(self.styler, self._render_status), id="status")

    def get_widget_to_focus(self) -> Widget:
        return self._report_panel

    def on_mount(self) -> None:
        self._poll_timer = self.set_interval(REPORT_INTERVAL_SECONDS, self._poll_experiment)

    def on_unmount(self) -> None:
        self._experiment_worker.stop_event.set()

    def _poll_experiment(self) -> None:
        if not self._experiment_worker.is_running:
            self._poll_timer.stop()
        self.refresh_view()

    def update_widgets(self) -> None:
        experiment = self._experiment_worker.experiment
        self._progress_bar.display = self._experiment_worker.is_running
        self._progress_bar.update(
            total=max(1, experiment.planned_fight_count), progress=experiment.played_fight_count
        )

    @property
    def _finished_experiment_points(self) -> list[ExperimentPoint]:
        return (
            []
            if self._experiment_worker.is_running
            else self._experiment_worker.experiment.ordered_experiment_points
        )

    def _get_representative_seeds(self) -> dict[str, int]:
        """Return the seeds of the selected point's worst, typical and best fights, if it has any."""
        if not (points := self._finished_experiment_points):
            return {}
        statistics = points[self._point_index].statistics
        return {
            rank: statistics.first_seeds[score] for rank, score in statistics.worst_median_best_scores.items()
        }

    def _render_report(self, width: int) -> list[Text]:
        worker = self._experiment_worker
        report = (
            self._finished_experiment_points[self._point_index].build_report()
            if self._shows_detail
            else worker.report
        )
        if worker.error_message:
            paragraphs = [Text(sanitize_line(line), "bad") for line in worker.error_message.splitlines()]
        else:
            paragraphs = render_experiment_report(report, width - 3, show_commands=False) if report else []
        return self.styler.wrap_paragraphs(paragraphs, width, hanging_indent=2)

    def _render_status(self, width: int, height: int) -> list[Text]:
        experiment, points = self._experiment_worker.experiment, self._finished_experiment_points
        if self._experiment_worker.is_running:
            counts = f"{experiment.played_fight_count:,} of {experiment.planned_fight_count:,} fights"
            return [Text.assemble(f" {counts} ", (experiment.stage, "dim"))]
        if not points:
            return []
        label = points[self._point_index].label
        seeds = ", ".join(f"{rank} {seed}" for rank, seed in self._get_representative_seeds().items())
        summary = Text.assemble(" ", (f"▸ {label}  " if label else "", "key"), f"Seeds: {seeds}")
        is_incomplete = experiment.played_fight_count < experiment.planned_fight_count
        return [justify_left_right(summary, Text("stopped early " if is_incomplete else "", "loud"), width)]

    def get_key_hints(self) -> dict[str, str]:
        if self._experiment_worker.is_running:
            return {"escape": "stop and keep what has finished", "up": "scroll"}
        hints = {"1": "watch", "4": "play", "s": "save"}
        if len(self._finished_experiment_points) > 1:
            return hints | {
                "tab": "row",
                "enter": "chart" if self._shows_detail else "detail",
                "escape": "back",
            }
        return hints | {"up": "scroll", "escape": "back"}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "save_report":
            return bool(self._finished_experiment_points and self._experiment_worker.report)
        if action in ("watch_fight", "play_fight"):
            return bool(self._get_representative_seeds())
        return action not in ("cycle_point", "toggle_detail") or len(self._finished_experiment_points) > 1

    def action_go_back(self) -> None:
        worker = self._experiment_worker
        if worker.is_running and not worker.stop_event.is_set():
            worker.stop_event.set()
        else:
            self.dismiss()

    def action_cycle_point(self, delta: int) -> None:
        self._point_index = (self._point_index + delta) % len(self._finished_experiment_points)

    def action_toggle_detail(self) -> None:
        self._shows_detail = not self._shows_detail
        self._report_panel.action_scroll_home()

    def action_save_report(self) -> None:
        assert self._experiment_worker.report
        try:
            paths = save_report_files(self._experiment_worker.report, self.services.store.root)
        except SaveError as error:
            self.show_notice(sanitize_line(str(error)))
        else:
            self.show_notice(
                sanitize_line(" and ".join([f"Saved {paths[0]}", *(path.suffix for path in paths[1:])]))
            )

    def action_play_fight(self, rank: str) -> None:
        config, seed = (
            self._finished_experiment_points[self._point_index].config,
            self._get_representative_seeds()[rank],
        )
        self.open_game(partial(start_fight_from_seed, self.services, config, seed))

    def action_watch_fight(self, rank: str) -> None:
        point, seed = (
            self._finished_experiment_points[self._point_index],
            self._get_representative_seeds()[rank],
        )
        self.run_worker(self._open_seed_replay(point, seed), exclusive=True)

    async def _open_seed_replay(self, point: ExperimentPoint, seed: int) -> None:
        try:
            replay = await run_in_daemon_thread(partial(point.config.record_replay, seed))
        except (ContentError, PolicyError, SaveError) as error:
            self.show_notice(sanitize_line(str(error)))
            self.refresh_view()
        else:
            self.open_replay(partial(ReplayCursor, replay, self.services))
