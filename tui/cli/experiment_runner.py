"""Runs an experiment for a command: progress, Ctrl+C, output files and the printed report."""

import io
import json
import shlex
import shutil
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event
from time import monotonic

lazy from rich.console import Console
lazy from rich.progress import Progress

from ai.playtest.report import Report
from tui.cli.parser import INTERRUPTED_EXIT_CODE
from tui.lab.experiments import Experiment, ExperimentPoint
from tui.theme.ascii_fallback import convert_to_ascii, is_terminal_ascii_only
lazy from saves import replays
lazy from saves.files import convert_os_errors, write_user_file
lazy from tui.lab import report_csv, report_text
lazy from tui.lab.report_html import format_report_html

REDRAW_INTERVAL_SECONDS = 0.1


def run_experiment(create_experiment: Callable[[], Experiment], args: Namespace) -> tuple[int, Report]:
    """Run the experiment until it ends or is interrupted. Return the exit code and the printed report."""
    with ExitStack() as stack:
        stop_event = stack.enter_context(_catch_first_interrupt())
        experiment = create_experiment()
        batch_logs = stack.enter_context(closing(experiment.run_simulation_batches()))
        # This raises for an invalid config before the log file is truncated.
        experiment.config.build_simulator_config()
        log_file = stack.enter_context(Path(args.log).open("w", encoding="utf-8")) if args.log else None
        update_progress = stack.enter_context(_show_progress(experiment))
        for batch_log in batch_logs:
            if log_file:
                log_file.write(batch_log)
            if stop_event.is_set():
                break
            update_progress()
    report = experiment.build_report()
    try:  # write files before printing, because a closed pipe raises at the first print
        messages = list(_write_output_files(experiment, report, args))
    finally:
        if stop_event.is_set():
            played, planned = experiment.played_fight_count, experiment.planned_fight_count
            print(f"remnant: stopped after {played:,} of {planned:,} fights", file=sys.stderr)
        _print_experiment_report(report, args)
    for message in messages:
        print(message, file=sys.stderr)
    return INTERRUPTED_EXIT_CODE if stop_event.is_set() else 0, report


def write_output_file(path: Path, text: str) -> None:
    with convert_os_errors(f"{path} could not be written"):
        write_user_file(path, text)


def _write_output_files(experiment: Experiment, report: Report, args: Namespace) -> Iterator[str]:
    """Write the files that `args` asks for, and yield a message for each."""
    if args.patch and report["status"] in ("reached", "missed"):
        write_output_file(args.patch, report["patch"])
        yield f"Saved the patch: add --pack {shlex.quote(str(args.patch))} after your other packs"
    if args.html:
        write_output_file(args.html, format_report_html(report))
        yield f"Saved the report: {args.html}"
    if args.replays:
        for name, path in _write_representative_replays(
            experiment.experiment_point_for_replays, Path(args.replays)
        ).items():
            yield f"Saved the {name} fight: remnant replay {shlex.quote(str(path))}"


def _write_representative_replays(point: ExperimentPoint, output_directory: Path) -> dict[str, Path]:
    return {
        name: replays.write_replay(
            point.config.record_replay(point.statistics.first_seeds[score]),
            output_directory / f"{name}.json",
        )
        for name, score in point.statistics.worst_median_best_scores.items()
    }


@contextmanager
def _catch_first_interrupt() -> Iterator[Event]:
    """Yield an event that the first SIGINT sets. A second SIGINT raises `KeyboardInterrupt`."""
    stop_event = Event()

    def handle_interrupt(signal_number: int, frame: object) -> None:
        stop_event.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous_handler = signal.signal(signal.SIGINT, handle_interrupt)
    try:
        yield stop_event
    finally:
        signal.signal(signal.SIGINT, previous_handler)


@contextmanager
def _show_progress(experiment: Experiment) -> Iterator[Callable[[], None]]:
    """Draw a bar if stderr is a terminal, and otherwise print a line when `experiment.stage` changes."""
    if not sys.stderr.isatty():
        last_stage = ""

        def print_new_stage() -> None:
            nonlocal last_stage
            if experiment.stage != last_stage:
                last_stage = experiment.stage
                played, planned = experiment.played_fight_count, experiment.planned_fight_count
                print(f"{last_stage}: {played:,} of about {planned:,} fights", file=sys.stderr)

        yield print_new_stage
        return

    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task, last_redraw_time = progress.add_task("Fights", total=None), 0.0

        def update_progress() -> None:
            nonlocal last_redraw_time
            if monotonic() > last_redraw_time + REDRAW_INTERVAL_SECONDS:
                last_redraw_time = monotonic()
                progress.update(
                    task,
                    description=experiment.stage or "Fights",
                    completed=experiment.played_fight_count,
                    total=experiment.planned_fight_count,
                    refresh=True,
                )

        yield update_progress


def _print_experiment_report(report: Report, args: Namespace) -> None:
    if args.json:
        print(json.dumps(report, indent=2))
    elif args.csv:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="")  # the rows already end in CRLF
        print(report_csv.format_report_csv(report), end="")
    else:
        lines = report_text.render_experiment_report(report, shutil.get_terminal_size().columns)
        text = "\n".join(line.plain.rstrip() for line in lines)
        print(convert_to_ascii(text) if args.ascii or is_terminal_ascii_only() else text)
