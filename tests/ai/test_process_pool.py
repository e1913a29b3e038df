"""The process pool, alone and under `remnant sim`."""

import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ai.playtest.process_pool import map_in_processes
from ai.policies.registry import PolicyError

# Sends SIGINT to the process group of the command as soon as each worker exists.
INTERRUPT_AT_START = """
import multiprocessing, os, signal, sys
from tui.cli.main import main
start = multiprocessing.Process.start
def start_and_interrupt(process):
    start(process)
    os.killpg(0, signal.SIGINT)
multiprocessing.Process.start = start_and_interrupt
sys.exit(main())
"""
RUN_MAIN = "import sys; from tui.cli.main import main; sys.exit(main())"


def run_simulation(script, flags, directory, **options):
    return subprocess.run(
        [sys.executable, "-c", script, "sim", *flags.split()],
        cwd=directory,
        env=os.environ | {"REMNANT_HOME": str(directory), "PYTHONPATH": str(directory)},
        process_group=0,
        text=True,
        timeout=120,
        check=False,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def test_exception_is_raised_after_earlier_results_in_task_order():
    results = filter(None, map_in_processes(int, ["3", "1", "2", "x", "5"], job_count=2))
    assert [next(results) for _ in range(3)] == [3, 1, 2]
    with pytest.raises(ValueError, match="'x'"):
        next(results)


def test_pool_runs_without_posix_signal_calls(monkeypatch):
    # Only this module's view is replaced, because `multiprocessing` itself needs the calls on POSIX.
    portable_signal = SimpleNamespace(
        signal=signal.signal, raise_signal=signal.raise_signal, SIGINT=signal.SIGINT
    )
    monkeypatch.setattr("ai.playtest.process_pool.signal", portable_signal)
    monkeypatch.setattr("ai.playtest.process_pool.resource_tracker", None)
    assert list(filter(None, map_in_processes(int, ["3", "1", "2"], job_count=2))) == [3, 1, 2]


def test_dead_worker_raises_policy_error():
    with pytest.raises(PolicyError, match="died"):
        list(map_in_processes(os._exit, [1, 1], job_count=2))


def test_a_dead_campaign_worker_is_reported(tmp_path):
    (tmp_path / "exiting.py").write_text(
        "import os\nclass Exiting:\n    def __init__(self, *arguments):\n        os._exit(1)\n"
    )
    result = run_simulation(RUN_MAIN, "--campaign --runs 2 --jobs 2 --team-ai exiting:Exiting", tmp_path)
    assert result.returncode == 1
    assert result.stderr == "remnant: a process that was playing fights died: try --jobs 1\n"


@pytest.mark.parametrize(
    ("flags", "count_key"), [("--fights 500", "fights"), ("--campaign --runs 50", "runs")]
)
def test_sigint_while_workers_start_gives_a_report(tmp_path, flags, count_key):
    result = run_simulation(INTERRUPT_AT_START, f"{flags} --jobs 2 --json", tmp_path)
    assert (result.returncode, json.loads(result.stdout)[count_key]) == (130, 0)
    assert "Traceback" not in result.stderr


def test_output_files_are_written_when_stdout_is_a_broken_pipe(tmp_path):
    read_end, write_end = os.pipe()
    os.close(read_end)
    script = "import sys; sys.stdout.reconfigure(line_buffering=True); " + RUN_MAIN
    with os.fdopen(write_end) as pipe:
        run_simulation(
            script,
            "first-blood --fights 2 --jobs 1 --replays out --log log",
            tmp_path,
            stdout=pipe,
            stderr=pipe,
        )
    assert sorted(path.stem for path in (tmp_path / "out").iterdir()) == ["best", "typical", "worst"]
    assert (tmp_path / "log").read_text().count('"event": "ended"') == 2
