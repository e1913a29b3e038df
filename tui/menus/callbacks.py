"""The types of the callbacks through which menus call a front end."""

from collections.abc import Callable

from tui.session.campaign import GameSession
from tui.session.replay import ReplayCursor

type Command = Callable[[], object]
type MessageCallback = Callable[[str], object]
# Each receives a factory. It shows the factory's result, or the message of its `ContentError` or `SaveError`.
type OpenGameCallback = Callable[[Callable[[], GameSession]], object]
type OpenReplayCallback = Callable[[Callable[[], ReplayCursor]], object]
