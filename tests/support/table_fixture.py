"""A table's authority and its clients in one process, with an injected clock and no SSH."""

import os
from collections import deque
from itertools import count

from attrs import evolve

from content.factories.skirmish import build_skirmish_scenario
from engine.serialization.converter import converter
from engine.setup.skirmish_config import SkirmishConfig
from tests.support.app_fixture import load_test_library
from tui.ssh.table_fight_recorder import TablePlaytestRecorder
from tui.table import messages as msg
from tui.table.authority import TableAuthority
from tui.table.client import TableClient
from tui.table.setup import FightSetup
from tui.table.state import TableStore

TABLE_CODE = "ABCDEF"
ASH, BIRCH, GRIMM = "0.0", "0.1", "1.all"  # the seats of the test pack's fight


def build_setup(rules="d6", library=None, *, ambush_side=0, **config_fields):
    """By default Ash (0) and Birch (1) ambush a hound (2) and a toad (3)."""
    config = SkirmishConfig(rules, **{"seed": 1, "encounter": None if library else "drill"} | config_fields)
    library = library or load_test_library()
    scenario = evolve(build_skirmish_scenario(library, config), ambush_side=ambush_side)
    policies = dict.fromkeys(range(len(scenario.participants)), "tactician")
    return FightSetup(config, scenario, converter.unstructure(library.rules[rules].config), policies, "test")


class FakeClock:
    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


class MemoryLink:
    """While `is_delayed`, requests wait in `delayed_lines`. `received_lines` has every line delivered."""

    def __init__(self, table, name):
        self._table, self.name = table, name
        self.descriptor, self.is_closed = os.eventfd(0, os.EFD_NONBLOCK), False
        self.connection_id = None
        self.is_delayed, self.delayed_lines = False, []
        self.received_lines, self._unread_lines = [], deque()

    def __del__(self):
        os.close(self.descriptor)

    def send_lines(self, *lines):
        for line in lines:
            if self.is_delayed:
                self.delayed_lines.append(line)
            else:
                self._table.handle_line(self, line)

    def release_delayed_lines(self):
        self.is_delayed, lines, self.delayed_lines = False, self.delayed_lines, []
        self.send_lines(*lines)

    def deliver_update(self, update):
        self.received_lines.append(line := msg.encode_message(update))
        self._unread_lines.append(line)
        os.eventfd_write(self.descriptor, 1)

    def receive_lines(self, timeout_seconds):
        lines, self._unread_lines = list(self._unread_lines), deque()
        if lines:
            os.eventfd_read(self.descriptor)
        else:
            self._table.clock.now += timeout_seconds
        return lines


class TableFixture:
    """If `plays_policies`, each request is followed by all the actions that are due, as in a real table."""

    def __init__(self, directory, *, plays_policies=False):
        self.directory, self.playtests_directory = directory / "table", directory / "playtests"
        self.clock, self.plays_policies = FakeClock(), plays_policies
        self.clients = {}
        self._connection_ids = count(1)
        self.restart_authority()

    def restart_authority(self):
        """Replace the authority as a killed process is replaced. Every client must connect again."""
        recorder = TablePlaytestRecorder(self.playtests_directory / "tables", 1 << 24)
        self.authority = TableAuthority(TableStore(self.directory), recorder, self.clock)
        self.clients.clear()

    @property
    def runner(self):
        return self.authority.session.runner

    @property
    def fight(self):
        return self.runner.fight

    def create_client(self, name):
        self.clients[name] = TableClient(MemoryLink(self, name), "test", self.clock)
        return self.clients[name]

    def connect_client(self, name):
        client = self.create_client(name)
        client.join_multiplayer_table(TABLE_CODE)
        return client

    def disconnect_client(self, client, silent_seconds=0):
        del self.clients[client.link.name]
        self.authority.disconnect_player(client.link.connection_id, silent_seconds)
        self.deliver_updates()

    def handle_line(self, link, line):
        if line == msg.encode_message(msg.DetachFromTable()):
            self.authority.disconnect_player(link.connection_id)
        elif line.startswith((b'{"type":"server.join"', b'{"type":"server.host"')):
            link.connection_id = next(self._connection_ids)
            link.deliver_update(msg.Attached(TABLE_CODE))
            self.authority.connect_player(link.connection_id, f"id-{link.name}", link.name, link.name)
        else:
            self.authority.handle_message(link.connection_id, line)
        self.deliver_updates()
        if self.plays_policies:
            self.play_due_actions()

    def deliver_updates(self):
        for delivery in self.authority.take_outgoing_messages():
            for client in self.clients.values():
                if client.link.connection_id in delivery.connection_ids:
                    client.link.deliver_update(delivery.update)

    def play_due_actions(self):
        while self.authority.play_due_automatic_action():
            pass
        self.deliver_updates()

    def synchronize_clients(self):
        """Play what is due, and apply every update in every replica."""
        self.play_due_actions()
        for client in self.clients.values():
            client.receive_updates()
            while client.session and client.session.queued_updates:
                client.session.play_automatic_action()

    def advance_clock(self, seconds, *, frozen=()):
        """Let `seconds` pass, during which every connected client but those in `frozen` sends heartbeats."""
        self.synchronize_clients()
        for _ in range(seconds):
            self.clock.now += 1
            for client in self.clients.values():
                if client not in frozen:
                    client.receive_updates()
                    client.send_heartbeat_if_due()
            self.play_due_actions()
        self.synchronize_clients()

    def start_fight(self, seats_by_name, setup=None):
        """Connect a client for each name, of which the first is the host, and return them."""
        clients = [self.connect_client(name) for name in seats_by_name]
        assert not send_request(clients[0], msg.SetUpFight(setup or build_setup()))
        assert not send_request(clients[0], msg.ReleaseSeats((ASH,)))
        for client, seat_ids in zip(clients, seats_by_name.values(), strict=True):
            assert not seat_ids or not send_request(client, msg.TakeSeats(tuple(seat_ids)))
        assert not send_request(clients[0], msg.StartFight())
        self.synchronize_clients()
        return clients

    def play_suggestions(self, until=lambda: False):
        """Answer each player's question with the suggestion, until `until()` or the outcome."""
        while not until() and not self.fight.outcome:
            sessions = [
                client.session
                for client in self.clients.values()
                if client.code and client.session.phase != "waiting"
            ]
            if not sessions:
                self.advance_clock(1)
            elif question := sessions[-1].human_question:
                sessions[-1].submit_action(sessions[-1].dispatcher.suggest_idea(self.fight, question).action)
            else:
                sessions[-1].play_automatic_action()
            self.synchronize_clients()


def send_request(client, request):
    """Return the error message of the reply, or ""."""
    client.receive_updates()
    client.notice = ""
    client.send_request(request)
    return client.pop_notice()


def get_last_reply(client):
    replies = (msg.decode_update(line) for line in reversed(client.link.received_lines))
    return next(reply for reply in replies if isinstance(reply, msg.Reply | msg.FightReply))
