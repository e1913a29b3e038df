"""Messages by which screens ask the app to replace the screen stack."""

from __future__ import annotations  # or defining a class would resolve the lazy imports in its fields

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message

from tui.session.campaign import GameSession
from tui.session.replay import ReplayCursor


@dataclass
class OpenGame(Message):
    """Show the session that `create_session` returns, or its error as a notice on the current screen."""

    create_session: Callable[[], GameSession]


@dataclass
class OpenReplay(Message):
    """Show the replay that `create_cursor` returns above the current screen, or its error as a notice."""

    create_cursor: Callable[[], ReplayCursor]


@dataclass
class ShowTeams(Message):
    notice: str


class ShowTitle(Message):
    pass


class ShowLab(Message):
    pass
