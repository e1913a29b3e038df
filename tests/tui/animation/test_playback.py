"""Frame dropping, under a simulated clock and link."""

import asyncio

import pytest

from tui.animation import effects
from tui.animation.flow_control import MAX_LAG_SECONDS, OutputLink
from tui.animation.playback import play_animation_timeline
from tui.animation.timeline import Clip, Timeline

TEN_SECOND_WALK = Timeline((Clip(0, 10, effects.Walk(0, ((0, 0), (9, 0)))),))


class SimulatedTerminal:
    """Receives `bytes_per_second`, and answers each probe when the output before it has arrived."""

    def __init__(self, frame_bytes, bytes_per_second):
        self.now = self.drain_time = self.max_backlog_seconds = 0
        self.frame_count, self.reply_times = 0, []
        self.frame_bytes, self.bytes_per_second = frame_bytes, bytes_per_second
        self.link = OutputLink(lambda: self.now)

    def show_frame(self, frame):
        self.frame_count += 1
        self.drain_time = max(self.drain_time, self.now) + self.frame_bytes / self.bytes_per_second
        self.max_backlog_seconds = max(self.max_backlog_seconds, self.drain_time - self.now)
        if self.link.record_output_bytes(self.frame_bytes):
            self.reply_times.append(self.drain_time)

    async def advance_clock(self, seconds):
        self.now += seconds
        while self.reply_times and self.reply_times[0] <= self.now:
            self.reply_times.pop(0)
            self.link.record_latency_probe_reply()

    def run_playback(self, time_scale=1):
        options = {"time_scale": time_scale, "clock": lambda: self.now, "sleep": self.advance_clock}
        asyncio.run(play_animation_timeline(TEN_SECOND_WALK, self.show_frame, self.link, **options))
        return self


@pytest.mark.parametrize("time_scale", [0.5, 2])
def test_small_frames_play_at_the_full_rate_for_the_scaled_duration(time_scale):
    terminal = SimulatedTerminal(200, 1e9).run_playback(time_scale)
    assert terminal.frame_count == pytest.approx(300 * time_scale, abs=1)


def test_large_frames_are_dropped_to_keep_the_budget():
    terminal = SimulatedTerminal(5000, 1e9).run_playback()
    assert terminal.now == pytest.approx(10, abs=0.05)
    assert 25_000 < terminal.frame_count * 5000 / terminal.now < 40_000


def test_slow_link_drops_frames_instead_of_queuing_them():
    terminal = SimulatedTerminal(1000, 8000).run_playback()
    assert terminal.max_backlog_seconds <= 0.5  # sending every frame would queue 27 seconds
    assert terminal.now < 10.5


def test_terminal_that_never_answers_is_not_lagging():
    terminal = SimulatedTerminal(1, 1)
    terminal.link.request_latency_probe()
    terminal.link.record_output_bytes(1)
    terminal.now += 2 * MAX_LAG_SECONDS
    assert terminal.link.is_ready_for_frame
