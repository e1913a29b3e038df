"""Keyboard input before Textual dispatches it: filtering, ordering and detection of held keys."""

import asyncio
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from time import monotonic

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

type InputEvent = events.Key | events.Paste | events.MouseEvent

MODIFIER_KEYS = frozenset(
    {"caps_lock", "num_lock", "scroll_lock", "iso_level3_shift", "iso_level5_shift", "<ignore>"}
    | {
        f"{side}_{modifier}"
        for side in ("left", "right")
        for modifier in ("shift", "control", "alt", "super", "hyper", "meta")
    }
)
# Terminals report no key release, so auto-repeat is recognized by the interval between equal keys.
MIN_REPEAT_INTERVAL_SECONDS = 0.005  # keys that are closer together arrived in one read
MAX_REPEAT_INTERVAL_SECONDS = 0.12
MAX_REPEAT_DELAY_SECONDS = 0.8  # from a key press to its first repeat


def normalize_key_event(event: events.Key) -> events.Key | None:
    """Return None for a modifier or lock key, the space key for any space character, or else `event`."""
    if event.key.rpartition("+")[2] in MODIFIER_KEYS:
        return None
    if event.character and event.character.isspace() and event.character >= " ":
        return replace_key_in_event(event, "space", " ")
    return event


def replace_key_in_event(event: events.Key, key: str, character: str | None = None) -> events.Key:
    """Return an event for `key` with the timestamp of `event`."""
    replacement = events.Key(key, character)
    replacement.time = event.time
    return replacement


async def wait_for_pending_messages(nodes: Iterable[MessagePump]) -> None:
    """Wait until each of `nodes`, in order, has handled the messages in its queue or has closed."""
    for node in nodes:
        handled: asyncio.Future[None] = asyncio.Future()
        if node.is_running and node.call_later(handled.set_result, None):
            awaitables = [handled] if isinstance(node, App) else [handled, node.task]  # an app has no task
            await asyncio.wait(awaitables, return_when=asyncio.FIRST_COMPLETED)


class InputQueue:
    """Input events that are waiting for dispatch, and the repeat state of the last key taken."""

    def __init__(self) -> None:
        self._events: deque[InputEvent] = deque()
        self._event_added = asyncio.Event()
        self._last_key: events.Key | None = None
        self._is_repeat = False
        self._may_be_first_repeat = False
        self.is_idle = True

    def enqueue_input_event(self, event: InputEvent) -> None:
        self._events.append(event)
        self.is_idle = False
        self._event_added.set()

    async def dequeue_input_event(self) -> InputEvent:
        while not self._events:
            self.is_idle = True
            self._event_added.clear()
            await self._event_added.wait()
        event = self._events.popleft()
        if isinstance(event, events.Key):
            self._update_key_repeat_state(event)
        return event

    def reset_key_repeat(self) -> None:
        """Treat the next key as a new press, whatever its timestamp."""
        self._last_key = None

    def _update_key_repeat_state(self, event: events.Key) -> None:
        last_key, self._last_key = self._last_key, event
        interval = event.time - last_key.time if last_key and last_key.key == event.key else float("inf")
        if interval >= MIN_REPEAT_INTERVAL_SECONDS:
            self._is_repeat = interval <= MAX_REPEAT_INTERVAL_SECONDS
        self._may_be_first_repeat = MAX_REPEAT_INTERVAL_SECONDS < interval <= MAX_REPEAT_DELAY_SECONDS

    async def is_key_held(self, event: events.Key) -> bool:
        """Return whether `event`, the last key taken, is an auto-repeat.

        The first repeat differs from a second press only by what follows, so it waits one repeat interval.
        """
        if not self._may_be_first_repeat:
            return self._is_repeat
        deadline = event.time + MAX_REPEAT_INTERVAL_SECONDS
        if not self._events:
            self._event_added.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._event_added.wait(), deadline - monotonic())
        next_event = self._events[0] if self._events else None
        self._is_repeat = (
            isinstance(next_event, events.Key) and next_event.key == event.key and next_event.time <= deadline
        )
        return self._is_repeat
