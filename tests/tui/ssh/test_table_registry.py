"""The server's table limits, code guessing, expiry and relaying, without SSH."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack

import pytest
from attrs import evolve

from tests.support.app_fixture import run_async_test
from tests.support.pty_client import WAIT_TIMEOUT_SECONDS
from tests.support.table_fixture import ASH, FakeClock, TableFixture, build_setup
from tui.cli.main import main
from tui.ssh import guest_link
from tui.ssh.config import PlayerIdentity, ServerConfig
from tui.ssh.guest_link import GuestLink
from tui.ssh.resume_codes import FAILURE_WINDOW_SECONDS, MAX_FAILURES, FailureRateLimiter
from tui.ssh.table_registry import TABLE_RETENTION_HOURS, TableRegistry
from tui.table import messages as msg
from tui.table.client import TableClient
from tui.table.line_io import LineLink

ADA, BO = PlayerIdentity("id-ada", "ada"), PlayerIdentity("id-bo", "bo")
ADDRESS, OTHER_ADDRESS = "192.0.2.1", "192.0.2.2"  # only keys of the rate limiter


@pytest.fixture
def config(tmp_path):
    return ServerConfig(tmp_path, tmp_path / "keys", "127.0.0.1", 0, False, (), 8, 60, 60, 1 << 20, 1 << 20)


def save_paused_fight(config, code, age_seconds):
    table = TableFixture(config.directory)
    table.start_fight({"ada": [ASH]})
    (directory := config.directory / "tables" / code).parent.mkdir(exist_ok=True)
    table.directory.rename(directory)
    os.utime(directory, (directory.stat().st_mtime - age_seconds,) * 2)
    return directory


def test_wrong_codes_are_rate_limited_but_a_member_can_return(config):
    clock = FakeClock()
    save_paused_fight(config, "ABCDEF", 0)
    registry = TableRegistry(config, FailureRateLimiter(clock))
    registry.load_multiplayer_tables()
    for _ in range(MAX_FAILURES):
        with pytest.raises(msg.RequestError, match="No table has that code"):
            registry.find_table_by_code("../ABC", BO, ADDRESS)
    with pytest.raises(msg.RequestError, match="Too many wrong codes"):
        registry.find_table_by_code("ABCDEF", BO, ADDRESS)
    assert registry.find_table_by_code(registry.get_table_code_for_player(ADA), ADA, ADDRESS).code == "ABCDEF"
    assert registry.find_table_by_code("abc def", BO, OTHER_ADDRESS).code == "ABCDEF"
    clock.now += FAILURE_WINDOW_SECONDS
    assert registry.find_table_by_code("ABCDEF", BO, ADDRESS).code == "ABCDEF"


def test_table_limit_and_expiry(config):
    ages = {"RECENT": 60, "PAUSED": 7200, "EXPIRE": TABLE_RETENTION_HOURS * 3600}
    directories = [save_paused_fight(config, code, age) for code, age in ages.items()]
    registry = TableRegistry(evolve(config, max_tables=2))
    registry.load_multiplayer_tables()
    assert [directory.exists() for directory in directories] == [True, True, False]
    registry.create_multiplayer_table().summary = registry.find_table_by_code("RECENT", ADA, ADDRESS).summary
    assert [directory.exists() for directory in directories] == [True, False, False]
    with pytest.raises(msg.RequestError, match="limit of tables, 2"):
        registry.create_multiplayer_table()


def test_unknown_featured_encounter_is_a_usage_error(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("REMNANT_HOME", str(tmp_path))
    assert main(["serve", "--port", "0", "--feature", "first-blod"]) == 2
    assert "did you mean first-blood" in capsys.readouterr().err


async def wait_for_client(client, condition):
    async with asyncio.timeout(WAIT_TIMEOUT_SECONDS):
        while not condition():
            await asyncio.sleep(0.01)
            client.receive_updates()


async def send_raw_request(client, request):
    await asyncio.to_thread(client.link.send_lines, msg.encode_message(request))


@run_async_test
async def test_stopped_or_killed_table_process_affects_no_other(config, monkeypatch):
    registry = TableRegistry(config)
    async with AsyncExitStack() as stack:
        clients = []
        for player in (ADA, BO):
            link = GuestLink(registry, player, ADDRESS, lambda is_attached: None)
            clients.append(
                TableClient(
                    LineLink(await stack.enter_async_context(link.open_table_request_socket())), "test"
                )
            )
            await send_raw_request(clients[-1], msg.HostTable())
        ada, bo = clients
        await send_raw_request(ada, msg.SetUpFight(build_setup()))
        await wait_for_client(ada, lambda: ada.own_seats)
        process = registry.find_table_by_code(ada.code, ADA, ADDRESS)._process
        process.send_signal(signal.SIGSTOP)
        await send_raw_request(bo, msg.SendChat("still here"))
        await wait_for_client(bo, lambda: bo.chat and bo.chat[-1].text == "still here")

        process.kill()
        ada.is_admitted = False
        await wait_for_client(ada, lambda: ada.is_admitted)
        assert [seat.id for seat in ada.own_seats] == [ASH]

        bo_directory = config.directory / "tables" / bo.code
        await send_raw_request(bo, msg.JoinTable(ada.code))
        await wait_for_client(bo, lambda: len(bo.status.members) == 2 and not bo_directory.exists())

        monkeypatch.setattr(guest_link, "MAX_BUFFERED_BYTES", -1)
        await send_raw_request(bo, msg.SendChat("unread"))
        await wait_for_client(bo, lambda: not bo.code)
        assert (bo.notice, bo.return_code) == (guest_link.TOO_SLOW_MESSAGE, ada.return_code)
    await registry.stop_all_tables()
