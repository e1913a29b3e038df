"""The flags that print something and exit: `--version` and `--print-completion`."""

from argparse import Action, ArgumentParser, Namespace, _SubParsersAction
from typing import Any

lazy import shtab

from tui.cli.installation_info import format_version
lazy from tui.cli.list_command import build_content_listings

PATH_COMPLETIONS = frozendict(FILE="file", PATH="file", DIR="directory", POLICY="file")  # by metavar


class PrintVersionAction(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        print(format_version())
        parser.exit()


class PrintCompletionAction(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        _add_shell_completions(parser)
        print(shtab.complete(parser, values))
        parser.exit()


def _add_shell_completions(parser: ArgumentParser) -> None:
    """Tell shtab how to complete each path and content kind, including those of commands."""
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for command_parser in action.choices.values():
                _add_shell_completions(command_parser)
        elif kind := PATH_COMPLETIONS.get(str(action.metavar)):
            vars(action)["complete"] = shtab.CHOICE_FUNCTIONS[kind]
        elif action.metavar == "KIND":
            action.choices = list(build_content_listings())
