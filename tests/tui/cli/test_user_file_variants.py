"""Packs, settings and policy files as Windows editors and word processors save them."""

from pathlib import Path

import pytest

from ai.policies.registry import PolicyError, load_policy
from tui.session.settings import SettingsStore

POLICY_SOURCE = 'class Calm:\r\n    """Zoë waits."""\r\n'


@pytest.mark.parametrize(
    ("text", "encoding", "expected_message"),
    [
        ("```toml\n[foes.ursa]\nsize = 2\n```", "utf-8", "remove the ``` lines"),
        ('[foes.ursa]\nsize = "2"', "utf-8", "found '2': remove the quotes"),
        ("[foes.ursa]\nsize = 2", "utf-16", "not UTF-8"),
        ("[foes.ursa]\nsize = 2", "utf-16-le", "not UTF-8"),
        ('[foes.ursa]\nname = "Ursé"', "cp1252", "not UTF-8"),
        ("{\\rtf1\\ansi [foes.ursa]\\par}", "ascii", "save it as plain text"),
    ],
)
def test_an_unreadable_pack_names_the_cause(remnant, text, encoding, expected_message):
    Path("p.toml").write_text(text, encoding)
    result = remnant("check p.toml")
    assert (result.code, expected_message in result.err, "1 problem," in result.err) == (1, True, True)


@pytest.mark.parametrize(("name", "encoding"), [("calm.py", "utf-8-sig"), ("CALM.PY", "utf-8")])
def test_a_policy_file_loads_with_a_bom_or_an_upper_case_suffix(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(POLICY_SOURCE.encode(encoding))
    assert load_policy(f"{tmp_path / name}:Calm").__doc__ == "Zoë waits."


def test_a_utf_16_policy_file_names_its_encoding(tmp_path):
    (tmp_path / "calm.py").write_bytes(POLICY_SOURCE.encode("utf-16"))
    with pytest.raises(PolicyError, match="save it again with the encoding UTF-8"):
        load_policy(f"{tmp_path / 'calm.py'}:Calm")


def test_a_curly_quote_in_the_settings_is_named(tmp_path):
    (tmp_path / "settings.json").write_text('{"theme": “day”}', "utf-8")
    assert "U+201C LEFT DOUBLE QUOTATION MARK" in SettingsStore(tmp_path).error_message
