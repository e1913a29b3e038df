"""`settings.json` loses nothing, and the locale selects ASCII output."""

import errno
import io
import json

import pytest

from tests.support.app_fixture import run_async_test, run_headless_app
from tests.support.pty_client import PtyClient
from tui.plain.app import PlainApp
from tui.session.settings import Settings, SettingsStore
from tui.theme.ascii_fallback import is_terminal_ascii_only


def fail_fsync(_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_invalid_settings_survive_a_write_of_valid_ones(tmp_path):
    path = tmp_path / "settings.json"
    raw_settings = {
        "Theme": "day",
        "pace": "brisk",
        "units": "Meters",
        "note": "é",
        "keys": {"up": "k", "undo": "x"},
    }
    path.write_text(json.dumps(raw_settings))
    store = SettingsStore(tmp_path)
    assert store.current == Settings(theme="day", units="metres", keys={"up": "k"})
    path.write_text(json.dumps(raw_settings := raw_settings | {"animation": False}))
    store.update_setting("theme", "mono")
    store.update_setting("keys", {"up": "k", "down": "j"})
    assert json.loads(path.read_bytes()) == raw_settings | {
        "Theme": "mono",
        "keys": raw_settings["keys"] | {"down": "j"},
    }
    assert store.error_message.startswith("Ignored in settings.json: pace, note, keys.undo. ")
    assert all(name in store.error_message for name in ("pace: ", "'note'", "keys.undo: "))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("data", "settings", "expected_error"),
    [
        (b'\xef\xbb\xbf{\r\n"pace": " Fast "}', Settings(pace="fast"), ""),
        (b'{"theme": "nihgt"}', Settings(), "did you mean night?"),
        (b'{"keys": {"undo": "x"}}', Settings(), "x is already the key for Examine"),
        (b'{" Pace ": "fast", "keys": {"UNDO": "U"}}', Settings(pace="fast", keys={"undo": "U"}), ""),
        (b'{"pase": "fast"}', Settings(), "did you mean pace?"),
        (b"[]", Settings(), "in braces"),
        (b"{", Settings(), "line 1"),
    ],
)
def test_a_settings_file_gives_its_settings_or_an_error(data, settings, expected_error, tmp_path):
    (tmp_path / "settings.json").write_bytes(data)
    store = SettingsStore(tmp_path)
    assert store.current == settings
    assert expected_error in store.error_message
    assert bool(expected_error) == bool(store.error_message)


def test_swapped_bindings_are_valid(tmp_path):
    (tmp_path / "settings.json").write_text('{"keys": {"undo": "x", "examine": "u", "log": "12"}}')
    assert SettingsStore(tmp_path).current.keys == {"undo": "x", "examine": "u"}


def test_content_that_a_write_replaces_gets_its_own_backup(tmp_path):
    path, texts = tmp_path / "settings.json", ['{"pace": "slow",}', '{"theme": "sepia"}', '{"a": 1, "a": 2}']
    for text, name in zip(texts, ("settings.bak", "settings-2.bak", "settings-3.bak"), strict=True):
        path.write_text(text)
        (store := SettingsStore(tmp_path)).update_setting("theme", "day")
        assert name in store.error_message
        assert (tmp_path / name).read_text() == text
    assert SettingsStore(tmp_path).current == Settings(theme="day")


def test_a_change_whose_write_failed_is_written_with_the_next(tmp_path, monkeypatch):
    store = SettingsStore(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fail_fsync)
        store.update_setting("theme", "day")
    store.update_setting("pace", "fast")
    assert (SettingsStore(tmp_path).current, store.error_message) == (
        Settings(theme="day", pace="fast"),
        "",
    )


def test_a_failed_write_is_reported_in_plain_mode(services, monkeypatch, capsys):
    monkeypatch.setattr("os.fsync", fail_fsync)
    monkeypatch.setattr("sys.stdin", io.StringIO("t\nt\n#3\n"))
    PlainApp(services, []).run_main_loop(None)
    assert "could not be saved, so they last until you quit: No space" in capsys.readouterr().out


@run_async_test
async def test_a_failed_write_is_reported_on_the_settings_screen(
    services, monkeypatch, deterministic_screens
):
    monkeypatch.setattr("os.fsync", fail_fsync)
    async with run_headless_app(services) as tester:
        await tester.press_keys("t", "right")
        assert "The settings could not be saved" in tester.screen_text


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "en_US.ISO-8859-1"}, True),
        ({"LANG": "en_US.ISO-8859-1", "LC_CTYPE": "C.UTF-8"}, True),
        ({"LANG": "en_US.UTF-8", "LC_CTYPE": "de_DE.ISO-8859-15@euro"}, True),
        ({"LANG": "en_US.ISO-8859-1", "LC_ALL": "en_GB.utf8"}, False),
        ({"LANG": "C"}, True),
        ({"LANG": "en_US"}, True),
        ({}, False),
    ],
)
def test_the_locale_selects_ascii(variables, expected, monkeypatch):
    monkeypatch.setattr("os.environ", variables)
    monkeypatch.setattr("locale.getencoding", lambda: "ISO-8859-1")
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), "utf-8"))
    assert is_terminal_ascii_only() == expected


@pytest.mark.parametrize("flags", [(), ("--plain",)])
def test_a_latin_1_terminal_receives_only_ascii(flags, tmp_path):
    with PtyClient(tmp_path, *flags, LANG="en_US.ISO-8859-1") as terminal:
        terminal.wait_for_text("Settings")
        assert terminal.output.isascii()
