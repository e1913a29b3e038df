import io
import shlex
from types import SimpleNamespace

import pytest

from tui.cli.main import main


@pytest.fixture
def remnant(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command line in an empty directory with an empty data directory."""
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def run_command(command_line, stdin_text=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin_text))
        try:
            exit_code = main(shlex.split(command_line))
        except SystemExit as system_exit:
            exit_code = system_exit.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=exit_code, out=out, err=err)

    return run_command
