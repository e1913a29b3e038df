"""The Unix-only part of local play: the terminal driver, signals and hang-up detection."""

import asyncio
import codecs
import os
import re
import select
import signal
import sys
import threading
from contextlib import suppress
from functools import cached_property

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from tui.animation.flow_control import OutputLink
from tui.app import RemnantApp
from tui.output_diff import OutputDiffer

EXIT_TIMEOUT_SECONDS = 1.2  # every decision is already saved, so a forced exit loses nothing
POLL_INTERVAL_SECONDS = 0.1
READ_SIZE = 4096
ENABLE_MOUSE_MOTION = "\x1b[?1003h"
KITTY_MODE_PATTERN = re.compile(r"\x1b\[[<>]\d*u")
CURSOR_POSITION_QUERY = "\x1b[6n"


class _UnixDriver(LinuxDriver):
    @property
    def _output_link(self) -> OutputLink:
        assert isinstance(self._app, RemnantApp)
        return self._app.output_link

    @cached_property
    def _output_differ(self) -> OutputDiffer:
        return OutputDiffer()

    def write(self, data: str) -> None:
        """Leave two modes off, and compress the rest of `data`.

        The kitty keyboard protocol reports Ctrl+C by the active layout's letter, and motion reports would
        flood a slow link.
        """
        if not KITTY_MODE_PATTERN.fullmatch(data) and data != ENABLE_MOUSE_MOTION:
            assert isinstance(self._app, RemnantApp)
            data = self._output_differ.compress_terminal_output(
                data, may_be_stale=self._app.terminal_reset_time is not None
            )
            needs_probe = self._output_link.record_output_bytes(len(data.encode(errors="replace")))
            super().write(data + CURSOR_POSITION_QUERY if needs_probe else data)

    def process_message(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self._loop.call_soon_threadsafe(self._output_link.record_latency_probe_reply)
        else:
            super().process_message(message)

    def run_input_thread(self) -> None:
        """Skip invalid UTF-8 and malformed sequences, and end at a hang-up. `LinuxDriver` crashes on each."""
        with suppress(OSError):
            while not self.exit_event.is_set():
                with suppress(ValueError, OverflowError):
                    self._parse_terminal_input()
                    return

    def _parse_terminal_input(self) -> None:
        parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")(errors="ignore")
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], POLL_INTERVAL_SECONDS)[0]:
                if not (data := os.read(self.fileno, READ_SIZE)):
                    return
                if text := decoder.decode(data):  # the parser takes an empty string for the end of input
                    for message in parser.feed(text):
                        self.process_message(message)
            for message in parser.tick():
                self.process_message(message)


def _exit_on_hangup() -> None:
    """Exit when the terminal closes, which sends no SIGHUP unless it is the controlling terminal."""
    poller = select.poll()
    poller.register(sys.stdin, 0)
    if any(event_mask & (select.POLLHUP | select.POLLERR) for _, event_mask in poller.poll()):
        os._exit(0)


def install_driver_and_signal_handlers(app: RemnantApp) -> None:
    """Prepare `app` to run in the current event loop, and to restore the terminal when it is signalled."""

    def stop_app() -> None:
        exit_timer = threading.Timer(EXIT_TIMEOUT_SECONDS, os._exit, [0])
        exit_timer.daemon = True
        exit_timer.start()
        app.exit()

    app.driver_class = _UnixDriver
    for signal_number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(signal_number, stop_app)
    threading.Thread(target=_exit_on_hangup, daemon=True).start()
