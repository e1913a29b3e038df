import asyncio

import pytest

from tests.support.soak import press_random_keys, run_random_fight


def test_mixed_fights_keep_the_invariants_to_their_end():
    assert {run_random_fight(seed).result for seed in range(80)} >= {"Victory", "Defeat"}


@pytest.mark.parametrize("seed", range(2))
def test_random_keys_never_crash_a_screen(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(asyncio.run(press_random_keys(seed, tmp_path, 150))) > 1
