"""The process pool that simulated fights and campaigns share.

The standard pools hang when a worker dies (`Pool`) or is killed while it sends a result
(`ProcessPoolExecutor`). Here each worker has a pipe of its own, so a death on either side is an end of file.
"""

import gc
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from multiprocessing import Pipe, Process, resource_tracker
from multiprocessing.connection import wait

from ai.policies.registry import PolicyError

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Connection
else:
    from multiprocessing.connection import Connection

POLL_INTERVAL_SECONDS = 0.1


def map_in_processes[T, R](
    function: Callable[[T], R], tasks: Sequence[T], job_count: int
) -> Generator[R | None]:
    """Yield `function(task)` in the order of `tasks`, and None while waiting, so that the caller can stop.

    `function` is pickled once for each worker. Workers ignore SIGINT, and closing the generator kills them.
    """
    worker_count = min(job_count, len(tasks))
    if worker_count <= 1:
        yield from map(function, tasks)
        return
    with ExitStack() as stack:
        with _detect_dead_worker():
            # Starting a process needs the stderr file descriptor, and Textual replaces `sys.stderr`.
            with redirect_stderr(sys.__stderr__), _block_sigint():
                idle_connections = [stack.enter_context(_start_worker()) for _ in range(worker_count)]
            for connection in idle_connections:
                connection.send((function, gc.get_threshold()))
        queued = enumerate(tasks)
        running: dict[Connection, int] = {}
        finished: dict[int, R | Exception] = {}
        for index in range(len(tasks)):
            while index not in finished:
                with _detect_dead_worker():
                    ready = wait(list(running), POLL_INTERVAL_SECONDS) if running else []
                    for connection in [candidate for candidate in running if candidate in ready]:
                        finished[running.pop(connection)] = connection.recv()
                        idle_connections.append(connection)
                    while idle_connections and (indexed_task := next(queued, None)):
                        running[idle_connections[-1]] = indexed_task[0]
                        idle_connections.pop().send(indexed_task[1])
                if index not in finished:
                    yield None
            result = finished.pop(index)
            if isinstance(result, Exception):
                raise result
            yield result


@contextmanager
def _detect_dead_worker() -> Iterator[None]:
    try:
        yield
    except EOFError, ConnectionError:
        raise PolicyError("a process that was playing fights died: try --jobs 1") from None
    except OSError as error:
        if error.errno is not None:
            raise
        raise PolicyError("a process that was playing fights died while reporting: try --jobs 1") from None


@contextmanager
def _block_sigint() -> Iterator[None]:
    """Defer SIGINT. Child processes, including the fork server, inherit the signal mask where one exists."""
    has_signal_mask = hasattr(signal, "pthread_sigmask")  # POSIX only
    if has_signal_mask:
        resource_tracker.ensure_running()  # first, because starting it changes the mask
    received_signals: list[int] = []
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            # The mask is per thread, and Python handles another thread's signal in the main thread.
            stack.callback(lambda: signal.raise_signal(signal.SIGINT) if received_signals else None)
            previous_handler = signal.signal(signal.SIGINT, lambda number, _: received_signals.append(number))
            stack.callback(signal.signal, signal.SIGINT, previous_handler)
        if has_signal_mask:
            previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, previous_mask)
        yield


@contextmanager
def _start_worker() -> Iterator[Connection]:
    connection, worker_connection = Pipe()
    with connection:
        with worker_connection:
            process = Process(target=_run_worker, args=(worker_connection,), daemon=True)
            process.start()
        try:
            yield connection
        finally:
            process.kill()
            process.join()


def _run_worker(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports what has finished
    with suppress(EOFError, ConnectionError):  # the parent has exited
        function, gc_threshold = connection.recv()
        gc.set_threshold(*gc_threshold)
        while True:
            task = connection.recv()
            try:
                result = function(task)
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                result = error
            connection.send(result)
