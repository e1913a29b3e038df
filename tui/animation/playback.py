"""Plays a timeline against the clock."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from tui.animation.flow_control import OutputLink
from tui.animation.timeline import AnimationFrame, Timeline

FRAME_SECONDS = 1 / 30


async def play_animation_timeline(
    timeline: Timeline,
    show_frame: Callable[[AnimationFrame], object],
    link: OutputLink,
    *,
    time_scale: float,
    clock: Callable[[], float] = monotonic,
    sleep: Callable[[float], Awaitable[object]] = asyncio.sleep,
) -> None:
    """Show the frame that is due whenever `link` is ready, and drop the others.

    It takes `time_scale` times the timeline's duration, and then waits until `link` is not lagging.
    """
    start_time, previous_frame = clock(), None
    while (seconds := (clock() - start_time) / time_scale) < timeline.duration_seconds:
        if link.is_ready_for_frame and (frame := timeline.build_animation_frame(seconds)) != previous_frame:
            link.request_latency_probe()
            show_frame(previous_frame := frame)
        await sleep(FRAME_SECONDS)
    while link.is_terminal_lagging:
        await sleep(FRAME_SECONDS)
