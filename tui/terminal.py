"""Running the app on a terminal, on any platform."""

import asyncio
from importlib.util import find_spec

from tui.app import RemnantApp
lazy from tui.unix_terminal import install_driver_and_signal_handlers


def run_app(app: RemnantApp, *, mouse: bool) -> None:
    """Run `app` until it exits. Without `termios`, as on Windows, it uses Textual's default driver."""

    async def run_in_event_loop() -> None:
        if find_spec("termios"):
            install_driver_and_signal_handlers(app)
        await app.run_async(mouse=mouse)

    asyncio.run(run_in_event_loop())
