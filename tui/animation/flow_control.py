"""Flow control for animation: a byte budget, and the round-trip delay to the terminal."""

from collections import deque
from collections.abc import Callable
from time import monotonic

BYTES_PER_CELL_SECOND = 17  # 33 KB a second at 80x24
MAX_BURST_SECONDS = 0.15  # the unused budget that may accumulate
MAX_DEBT_SECONDS = 0.5  # output from before an animation delays it by at most this long
MAX_LAG_SECONDS = 0.3
MAX_FRAMES_IN_FLIGHT = 4
PROBE_TIMEOUT_SECONDS = 3


class OutputLink:
    """The driver reports the output and the replies to probes, which are cursor position queries.

    A terminal answers a probe after it has drawn what precedes it, so an old unanswered probe means that
    output is queued somewhere on the way. A terminal that has never answered is limited only by the budget.
    """

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self.cell_count = 80 * 24
        self._clock = clock
        self._budget_free_time = 0.0
        self._probe_times: deque[float] = deque()
        self._is_probe_requested = False
        self._has_replied = False

    @property
    def is_terminal_lagging(self) -> bool:
        now = self._clock()
        while self._probe_times and now - self._probe_times[0] > PROBE_TIMEOUT_SECONDS:
            self._probe_times.popleft()
        return self._has_replied and bool(self._probe_times) and now - self._probe_times[0] > MAX_LAG_SECONDS

    @property
    def is_ready_for_frame(self) -> bool:
        is_full = self._has_replied and len(self._probe_times) >= MAX_FRAMES_IN_FLIGHT
        return not (self.is_terminal_lagging or is_full) and self._clock() >= self._budget_free_time

    def request_latency_probe(self) -> None:
        self._is_probe_requested = True

    def record_output_bytes(self, byte_count: int) -> bool:
        """Charge `byte_count` to the budget, and return whether the driver must send a probe after it."""
        now, seconds = self._clock(), byte_count / (BYTES_PER_CELL_SECOND * self.cell_count)
        start_time = max(self._budget_free_time, now - MAX_BURST_SECONDS)
        self._budget_free_time = min(start_time + seconds, now + MAX_DEBT_SECONDS)
        needs_probe, self._is_probe_requested = self._is_probe_requested, False
        if needs_probe:
            self._probe_times.append(now)
        return needs_probe

    def record_latency_probe_reply(self) -> None:
        self._has_replied = True
        if self._probe_times:
            self._probe_times.popleft()
