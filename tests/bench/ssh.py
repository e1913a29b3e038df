"""Key latency and memory of players on a loopback server: `python -m tests.bench.ssh`.

Each player runs the OpenSSH client and presses one key per second. Latency runs from the key press to the
first response byte. Keys that need no response are not timed: see `Player.get_next_key`.
"""

import os
import re
import select
import tempfile
import time
from argparse import ArgumentParser
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median, quantiles

from tests.support.ssh_fixture import SshServerFixture

TARGET_MS, TARGET_MB = 100, 60
DOWN, UP, ENTER, F5 = b"\x1b[B", b"\x1b[A", b"\r", b"\x1b[15~"
KEY_BAR_PATTERN = re.compile(rb"Enter(?:\x1b\[[\d;]+m)+ (skip ahead|do|choose)")
SETTLE_SECONDS = 0.4  # output must be idle this long before a question accepts keys


class Player:
    """Parses only the key bar, because emulating 20 terminals would distort the timings."""

    def __init__(self, terminal, rng):
        self.terminal, self.next_key_time = terminal, rng.random()
        self._keys = islice(cycle([DOWN, UP, DOWN, UP, ENTER]), rng.choice((0, 2, 4)), None)
        self.press_time, self.last_output_time, self.unread_output, self._has_question = None, 0.0, b"", True

    def get_next_key(self, now):
        """Return a key and whether it needs a response. During AI turns the key only skips ahead."""
        for enter_label in KEY_BAR_PATTERN.findall(self.unread_output)[-1:]:
            self._has_question = enter_label != b"skip ahead"
        self.unread_output = b""
        return (
            (next(self._keys), True)
            if self._has_question and now > self.last_output_time + SETTLE_SECONDS
            else (F5, False)
        )


def measure_latencies(players, seconds):
    """Return the latency in milliseconds of each timed key, and the total key count."""
    latencies, key_count, start = [], 0, time.perf_counter()
    players_by_fd = {player.terminal.master_fd: player for player in players}
    while (now := time.perf_counter() - start) < seconds:
        next_player = min(players, key=lambda player: player.next_key_time)
        ready = select.select(list(players_by_fd), [], [], max(0, next_player.next_key_time - now))[0]
        now = time.perf_counter() - start
        for player in map(players_by_fd.get, ready):
            if player.press_time is not None:
                latencies.append((now - player.press_time) * 1000)
            player.unread_output += os.read(player.terminal.master_fd, 1 << 16)
            player.press_time, player.last_output_time = None, now
        if not ready:
            if next_player.press_time is not None:
                latencies.append(
                    (now - next_player.press_time) * 1000
                )  # unanswered: it counts as the whole second
            key, is_timed = next_player.get_next_key(now)
            next_player.press_time = time.perf_counter() - start if is_timed else None
            next_player.terminal.send_keys(key)
            next_player.next_key_time, key_count = next_player.next_key_time + 1, key_count + 1
    return latencies, key_count


def read_memory_mb(pid):
    """Return the resident set size and the proportional set size of `pid`, in megabytes."""
    sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text()))
    return int(sizes["Rss"]) / 1024, int(sizes["Pss"]) / 1024


def read_cpu_seconds(pids):
    stats = (Path(f"/proc/{pid}/stat").read_text().split() for pid in pids)
    return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=30)
    args, rng, load = parser.parse_args(), Random(0), os.getloadavg()[0]
    names = [f"player{index}" for index in range(args.players)]
    with tempfile.TemporaryDirectory() as directory, ExitStack() as stack:
        server = stack.enter_context(
            SshServerFixture(Path(directory), "--max-players", str(args.players), listed=names)
        )
        players = []
        for index, name in enumerate(names):
            terminal = stack.enter_context(server.open_terminal_client(name))
            terminal.wait_for_text("Quick fight")
            terminal.send_keys(b"2" if index % 2 else b"1")
            terminal.wait_for_text("Tab aim")
            players.append(Player(terminal, rng))
        pids = [server.process.pid, *server.child_pids]
        start_cpu_seconds = read_cpu_seconds(pids)
        latencies, key_count = measure_latencies(players, args.seconds)
        cores = (read_cpu_seconds(pids) - start_cpu_seconds) / args.seconds
        assert len(server.child_pids) == args.players, server.log_text
        resident_mb, proportional_mb = zip(*map(read_memory_mb, server.child_pids), strict=True)
        server_mb = read_memory_mb(server.process.pid)[0]
    p95_ms, max_resident_mb = quantiles(latencies, n=20)[-1], max(resident_mb)
    print(f"{args.players} players, {args.seconds:g} s, {os.cpu_count()} cores, load {load:.1f} beforehand")
    print(f"{key_count} keys, {len(latencies)} timed")
    print(f"median: {median(latencies):.0f} ms, slowest: {max(latencies):.0f} ms")
    print(f"95th percentile: {p95_ms:.0f} ms (target {TARGET_MS})")
    print(f"the server and its games used {cores:.2f} of a core")
    print(f"memory each: {max_resident_mb:.1f} MB resident in the largest game (target {TARGET_MB})")
    mean_mb = (sum(proportional_mb) + server_mb) / args.players
    print(f"  {mean_mb:.1f} MB with the server's {server_mb:.0f}, and shared pages once")
    return p95_ms > TARGET_MS or max_resident_mb > TARGET_MB


if __name__ == "__main__":
    raise SystemExit(main())
