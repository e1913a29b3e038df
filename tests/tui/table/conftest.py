import pytest

from tests.support.table_fixture import TableFixture


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Each fight's dice seed is the next of a fixed sequence of 18-digit numbers."""
    seeds = iter(range(10**17 + 12345, 10**18))
    monkeypatch.setattr("tui.table.authority.generate_dice_seed", lambda: next(seeds))
    return TableFixture(tmp_path)
