"""Runs an experiment on a background thread."""

import atexit
from contextlib import closing
from threading import Event, Thread
from time import monotonic

from ai.playtest.report import Report
from ai.policies.registry import PolicyError
from content.library import ContentError
from tui.lab.experiments import Experiment

REPORT_INTERVAL_SECONDS, SHUTDOWN_TIMEOUT_SECONDS = 0.3, 1.0


class ExperimentWorker:
    """Starts `experiment` on a thread. `report` is replaced atomically, so any thread may read it."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.error_message = experiment, ""
        self.report: Report | None = None
        self.is_running, self.stop_event = True, Event()
        self._thread = Thread(target=self._run_experiment, daemon=True)
        atexit.register(self._stop_and_join_thread)
        self._thread.start()

    def _stop_and_join_thread(self) -> None:
        """Stop at exit: pool processes that are still starting would otherwise print tracebacks."""
        self.stop_event.set()
        self._thread.join(SHUTDOWN_TIMEOUT_SECONDS)

    def _run_experiment(self) -> None:
        try:
            with closing(self.experiment.run_simulation_batches()) as batches:
                last_report_time = monotonic()
                for _ in batches:
                    if self.stop_event.is_set():
                        break
                    if monotonic() > last_report_time + REPORT_INTERVAL_SECONDS:
                        self.report, last_report_time = self.experiment.build_report(), monotonic()
            self.report = self.experiment.build_report()
        except (ContentError, PolicyError, OSError) as error:
            self.error_message = str(error)
        except Exception as error:
            self.error_message = f"A fight failed ({type(error).__name__}: {error})."
        finally:
            self.is_running = False
            atexit.unregister(self._stop_and_join_thread)
