"""How soon another player's action appears at a table: `python -m tests.bench.tables`.

Each table has five OpenSSH clients on loopback: four teammates and the game master, at the default settings.
At each table, in steps of a second, a teammate picks a square, moves there and takes the move back. Each of
the four other screens gives one sample per move: the time from Enter to the output that has its log line.
"""

import os
import select
import tempfile
import time
from argparse import ArgumentParser
from contextlib import ExitStack
from itertools import batched
from pathlib import Path
from statistics import median, quantiles

import pyte

from tests.bench.ssh import read_cpu_seconds
from tests.support.ssh_fixture import SshServerFixture
from tests.support.ssh_tables import host_table, read_terminals_until, take_free_seat

TARGET_MS = 100
PLAYERS_PER_TABLE, TEAM_SIZE = 5, 4
TERMINAL_SIZE = 100, 36  # the log is visible beside the forecast
STEP_SECONDS = 1
PACK_TEXT = '''
[encounters.benchmark]
name = "Benchmark"
map = "benchmark"
foes = [{ id = "beowolf", count = 4 }]

[maps.benchmark]
name = "Benchmark"
rows = """
.....................E
.@................x..E
.....................E
.@.......#........x..E
.........#...........E
.@.......#........x..E
.....................E
.@................x..E
.....................E
"""
'''
MOVE_KEYS, MOVE_LOG_TEXT = b"m\x1b[D", "moves 5 ft"


def seat_players(terminals):
    code = host_table(terminals[0])
    for terminal in terminals[1:]:
        take_free_seat(terminal, code)


def start_fight(terminals):
    """Play the game master's part until it is the team's turn."""
    terminals[0].send_keys(b"\r")

    def answer_question(terminal):
        is_game_master = terminal is terminals[-1]
        if "Your answer" in terminal.screen_text or (is_game_master and "Your turn" in terminal.screen_text):
            terminal.send_keys(b"e" if "Your turn" in terminal.screen_text else b"\r")
            terminal.read_until_idle(0.3)

    read_terminals_until(
        terminals,
        lambda: all("Your turn" in terminal.screen_text for terminal in terminals[:TEAM_SIZE]),
        answer_question,
    )


def record_output(chunks_by_terminal, end_time):
    terminals_by_fd = {terminal.master_fd: terminal for terminal in chunks_by_terminal}
    while (remaining_seconds := end_time - time.perf_counter()) > 0:
        for descriptor in select.select(list(terminals_by_fd), [], [], remaining_seconds)[0]:
            chunks_by_terminal[terminals_by_fd[descriptor]].append(
                (time.perf_counter(), os.read(descriptor, 1 << 16))
            )


def play_moves(tables, move_count):
    """Return each terminal's timed output, and the times at which the others at its table pressed Enter.

    The output is parsed afterwards, because emulating 20 terminals would distort the timings.
    """
    chunks = {terminal: [] for terminals in tables for terminal in terminals}
    press_times = {terminal: [] for terminal in chunks}
    for move_index in range(move_count):
        for keys in (MOVE_KEYS, b"\r", b"u"):
            for terminals in tables:
                mover = terminals[move_index % TEAM_SIZE]
                for observer in terminals:
                    if keys == b"\r" and observer is not mover:
                        press_times[observer].append(time.perf_counter())
                mover.send_keys(keys)
                record_output(chunks, time.perf_counter() + STEP_SECONDS / len(tables))
    return chunks, press_times


def list_latencies(terminal, chunks, press_times):
    """Return the milliseconds until each move appeared. One that did not in time counts as `STEP_SECONDS`."""
    stream, appearance_times, was_shown = pyte.ByteStream(terminal.screen), [], False
    for arrival_time, data in chunks:
        stream.feed(data)
        is_shown = MOVE_LOG_TEXT in terminal.screen_text
        if is_shown and not was_shown:
            appearance_times.append(arrival_time)
        was_shown = is_shown
    return [
        1000 * min([STEP_SECONDS, *(shown - pressed for shown in appearance_times if shown > pressed)])
        for pressed in press_times
    ]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=4)
    parser.add_argument("--moves", type=int, default=12, help="at each table")
    args, load = parser.parse_args(), os.getloadavg()[0]
    names = [f"player{index}" for index in range(args.tables * PLAYERS_PER_TABLE)]
    with tempfile.TemporaryDirectory() as directory, ExitStack() as stack:
        (pack_path := Path(directory, "benchmark.toml")).write_text(PACK_TEXT)
        flags = ("--pack", pack_path, "--feature", "benchmark", "--max-players", str(len(names)))
        server = stack.enter_context(SshServerFixture(Path(directory), *flags, listed=names))
        server.write_player_settings({"briefings": False})
        tables = []
        for table_names in batched(names, PLAYERS_PER_TABLE, strict=True):
            clients = (server.open_terminal_client(name, size=TERMINAL_SIZE) for name in table_names)
            tables.append([*map(stack.enter_context, clients)])
            seat_players(tables[-1])
        for terminals in tables:
            start_fight(terminals)
        for terminals in tables:
            for terminal in terminals:
                terminal.read_until_idle(0.05)
        start_cpu_seconds, start_time = (
            read_cpu_seconds(pids := [server.process.pid, *server.child_pids]),
            time.perf_counter(),
        )
        chunks, press_times = play_moves(tables, args.moves)
        cores = (read_cpu_seconds(pids) - start_cpu_seconds) / (time.perf_counter() - start_time)
        assert "Traceback" not in server.log_text, server.log_text
    latencies = [
        latency
        for terminal in chunks
        for latency in list_latencies(terminal, chunks[terminal], press_times[terminal])
    ]
    p95_ms = quantiles(latencies, n=20, method="inclusive")[-1]
    print(f"{args.tables} tables of {PLAYERS_PER_TABLE}, {os.cpu_count()} cores, load {load:.1f} beforehand")
    print(
        f"{len(latencies)} samples, {latencies.count(1000 * STEP_SECONDS)} not shown within {STEP_SECONDS} s"
    )
    print(f"median: {median(latencies):.0f} ms, slowest: {max(latencies):.0f} ms")
    print(f"95th percentile: {p95_ms:.0f} ms (target {TARGET_MS})")
    print(f"the server, its tables and its games used {cores:.2f} of a core")
    return p95_ms > TARGET_MS


if __name__ == "__main__":
    raise SystemExit(main())
