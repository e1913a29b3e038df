"""Running blocking functions outside the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread


async def run_in_daemon_thread[T](function: Callable[[], T]) -> T:
    """Await `function()`. Unlike with `asyncio.to_thread`, the process can exit if it never returns."""
    future: Future[T] = Future()

    def resolve_future() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)

    Thread(target=resolve_future, daemon=True).start()
    return await asyncio.wrap_future(future)
