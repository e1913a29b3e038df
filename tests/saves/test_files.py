"""Rewriting a user's file preserves its permission bits and any symbolic link to it."""

import stat

import pytest

from saves.export import save_data_file
from saves.files import write_user_file
from tui.session.settings_file import SettingsFile


def write_team_file(path):
    save_data_file(path, "# night\n")


def write_settings_file(path):
    settings_file = SettingsFile(path)
    settings_file.apply_settings_changes({("theme",): "night"})
    settings_file.write_settings_file(force_backup=True)


both_writers = pytest.mark.parametrize("write_file", [write_team_file, write_settings_file])


@both_writers
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444], ids=oct)
def test_a_rewrite_preserves_permission_bits(write_file, mode, tmp_path):
    (path := tmp_path / "file").write_text("{}")
    path.chmod(mode)
    write_file(path)
    assert "night" in path.read_text()
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {mode}


@both_writers
def test_a_rewrite_follows_a_symbolic_link(write_file, tmp_path):
    (target := tmp_path / "target").write_text("{}")
    (link := tmp_path / "link").symlink_to(target)
    write_file(link)
    assert link.readlink() == target
    assert "night" in target.read_text()


def test_the_backup_of_a_symbolic_link_is_a_copy_of_the_old_content(tmp_path):
    (target := tmp_path / "target").write_text("old")
    (link := tmp_path / "link").symlink_to(target)
    write_user_file(link, "new", tmp_path / "backup")
    assert (tmp_path / "backup").read_text() == "old"
