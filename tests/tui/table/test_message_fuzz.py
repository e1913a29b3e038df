"""Seeded mutations of valid requests: each gets a reply, and a refused one changes nothing."""

import json
from random import Random

import pytest
from attrs import asdict

from engine.offers import menu_for
from engine.serialization.converter import converter
from tests.support.app_fixture import RULESET_IDS
from tests.support.table_fixture import ASH, BIRCH, GRIMM, build_setup, get_last_reply, send_request
from tui.table import messages as msg
from tui.table.limits import MAX_MESSAGE_BYTES

REPLACEMENT_VALUES = (
    None,
    True,
    -1,
    0,
    1,
    3,
    99,
    10**5,
    10**30,
    1.5,
    float("nan"),
    "",
    "\x1b",
    "x",
    [],
    [-1],
    {},
)
MALFORMED_LINES = (
    *(b"", b"null", b"[]", b"{}", b"\xff\xfe{", b"[" * 100_000, b'{"type":"table.act"}', b'{"type":["a"]}'),
    *(b'{"type":"end-turn","actor":0}', b'{"type":"table.reply"}', b'{"type":"table.set-up","setup":3}'),
    b'{"type": "server.host"}',
    b'{"type":"table.chat","text":"%s"}' % (b"x" * MAX_MESSAGE_BYTES),
)


def mutate_value(rng, value):
    """Return `value` with one part replaced, deleted or added."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.03:
        return rng.choice(REPLACEMENT_VALUES)
    mutated_value = value.copy()
    key = rng.choice([*value] if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del mutated_value[key]
    else:
        mutated_value["extra" if isinstance(value, dict) and rng.random() < 0.03 else key] = mutate_value(
            rng, value[key]
        )
    return mutated_value


def describe_table(table):
    session = table.authority.session
    return (
        converter.unstructure(table.authority.state),
        table.authority.setup,
        session
        and (
            asdict(session.fight.clone_state(), recurse=False),
            session.runner.dice.roll_count,
            len(session.log),
        ),
    )


def send_raw_line(table, client, line):
    """Return the reply's error, after checking that a refusal changed nothing."""
    state, line_count = describe_table(table), len(client.link.received_lines)
    client.link.send_lines(line)
    assert len(client.link.received_lines) > line_count
    if error_message := get_last_reply(client).error:
        assert describe_table(table) == state, line
    return error_message


def test_malformed_lines_get_an_error(table):
    (ada,) = table.start_fight({"ada": [ASH]})
    for line in MALFORMED_LINES:
        assert send_raw_line(table, ada, line), line[:40]


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_mutated_requests_harm_nothing(table, rules):
    rng, refusal_count = Random(1), 0
    clients = table.start_fight({"ada": [ASH, BIRCH], "bo": [GRIMM]}, build_setup(rules))
    for _ in range(12):
        if table.fight.outcome:
            break
        client = next(client for client in clients if client.session.human_question)
        actor, number = client.session.human_question.actors[0], client.session.answer_number
        requests = [
            *(
                msg.SubmitAction(number, item.action)
                for item in menu_for(table.fight, actor).options
                if item.action
            ),
            *(msg.YieldToTeammates(number, (1,)), msg.PingSquare(3), msg.SetOptions(msg.TableOptions())),
        ]
        for _ in range(25):
            data = json.loads(msg.encode_message(rng.choice(requests)))
            key = "action" if "action" in data and rng.random() < 0.8 else None
            data = data | {key: mutate_value(rng, data[key])} if key else mutate_value(rng, data)
            refusal_count += bool(send_raw_line(table, client, json.dumps(data).encode()))
        table.synchronize_clients()
        table.play_suggestions(until=lambda number=number: table.authority.state.answer_number > number)
    assert refusal_count > 150
    table.play_suggestions()
    assert all(
        converter.unstructure(client.session.fight) == converter.unstructure(table.fight)
        for client in clients
    )


def test_mutated_setups_harm_nothing(table):
    rng, ada = Random(1), table.connect_client("ada")
    data = json.loads(msg.encode_message(msg.SetUpFight(build_setup())))
    errors = [
        send_raw_line(table, ada, json.dumps(data | {"setup": mutate_value(rng, data["setup"])}).encode())
        for _ in range(60)
    ]
    assert sum(map(bool, errors)) > 40
    assert not send_request(ada, msg.SetUpFight(build_setup()))
    assert not send_request(ada, msg.StartFight())
