"""Line-based input and output on a file descriptor."""

import os
import select
from contextlib import suppress

READ_SIZE = 1 << 16


class LineLink:
    """Blocking writes and timed reads of lines. `is_closed` is set when the other end has closed."""

    def __init__(self, read_descriptor: int, write_descriptor: int | None = None) -> None:
        self.descriptor = read_descriptor
        self.is_closed = False
        self._write_descriptor = read_descriptor if write_descriptor is None else write_descriptor
        self._partial_line = b""

    def send_lines(self, *lines: bytes) -> None:
        """If the other end has closed, `lines` are dropped, and the next read sets `is_closed`."""
        data = memoryview(b"".join(line + b"\n" for line in lines))
        with suppress(ConnectionError):
            while data:
                data = data[os.write(self._write_descriptor, data) :]

    def receive_lines(self, timeout_seconds: float) -> list[bytes]:
        """Wait up to `timeout_seconds` for data, and return the complete lines that are available."""
        chunks = [self._partial_line]
        while not self.is_closed and select.select([self.descriptor], [], [], timeout_seconds)[0]:
            try:
                chunks.append(os.read(self.descriptor, READ_SIZE))
            except ConnectionError:
                chunks.append(b"")
            self.is_closed, timeout_seconds = not chunks[-1], 0
        *lines, self._partial_line = b"".join(chunks).split(b"\n")
        return lines
