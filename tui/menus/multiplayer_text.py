"""The descriptions of a table's seats, members, chat and timer, in both front ends."""

from engine.model.actions import TURN_QUESTION
from engine.runner import OwnerId
from tui.table.client import TableClient
from tui.table.messages import ChatLine
from tui.table.setup import Seat


def format_chat_line(line: ChatLine) -> str:
    if not line.author:
        return f"· {line.text}"
    return f"{line.author}: {line.text}" if line.square is None else f"{line.author} {line.text}"


def format_host_name(client: TableClient) -> str:
    host = client.status.members.get(client.status.host_id)
    return host.name if host else "The host"


def format_table_member(client: TableClient, member_id: OwnerId) -> str:
    member = client.status.members[member_id]
    labels = {
        "you": member_id == client.member_id,
        "host": member_id == client.status.host_id,
        "away": not member.is_online,
    }
    suffix = ", ".join(label for label, applies in labels.items() if applies)
    return f"{member.name} ({suffix})" if suffix else member.name


def format_seat_label(seat: Seat) -> str:
    return (
        seat.name
        if seat.is_character or len(seat.entity_ids) == 1
        else f"{seat.name} ×{len(seat.entity_ids)}"
    )


def format_seat_owner(client: TableClient, seat: Seat) -> str:
    owner = client.status.seat_owners.get(seat.id)
    if owner is not None:
        return format_table_member(client, owner)
    return "free" if seat in client.free_seats else "defeated"


def list_spectator_names(client: TableClient) -> list[str]:
    status = client.status
    return [
        format_table_member(client, member_id)
        for member_id in status.members
        if member_id not in status.seat_owners.values()
    ]


def format_fight_setup_summary(client: TableClient) -> str:
    if (setup := client.setup) is None:
        return "No fight is set up"
    config = setup.config
    return f"{setup.scenario.title} · {config.rules} · level {config.level} · {config.difficulty}"


def format_turn_timer(client: TableClient) -> str:
    remaining_seconds = client.get_remaining_seconds()
    return "" if remaining_seconds is None else f"{remaining_seconds} s"


def format_awaited_players(client: TableClient) -> str:
    """Return whose decision the fight awaits, or "" if no player's."""
    session = client.session
    if session is None or session.has_queued_remote_update:
        return ""
    if question := session.human_question:
        return "Your turn" if question.kind == TURN_QUESTION else "Your answer"
    if session.phase == "waiting" and not session.runner.get_question_for_player(session.owner_id):
        names = session.list_awaited_player_names()
        return f"Waiting for {', '.join(names)}" if names else ""
    return ""


def format_turn_status(client: TableClient) -> str:
    """Return `format_awaited_players` with the timer, if one is running."""
    subject = format_awaited_players(client)
    return ": ".join(filter(None, (subject, format_turn_timer(client)))) if subject else ""
