"""The menus of a table, in both front ends: seats, chat, the host's controls and the result's rows."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from attrs import evolve

from engine.offers import assign_hotkeys
from engine.presentation.menus import Menu, MenuItem
from tui.menus.callbacks import Command
from tui.menus.multiplayer_text import format_host_name, format_seat_label, format_seat_owner
from tui.menus.navigator import CommandItem, build_cycling_choice_menu_item
from tui.menus.text_entry import build_text_entry_menu
from tui.table import limits
from tui.table import messages as msg
from tui.table.client import TableClient
from tui.table.setup import Seat


def _build_table_request_menu_item(
    client: TableClient, label: str, request: msg.Request, key: str = ""
) -> CommandItem:
    return CommandItem(label, key=key, on_select=partial(client.send_request, request))


def build_chat_menu(client: TableClient) -> Menu:
    return build_text_entry_menu(
        "Chat", "Message", lambda text: client.send_request(msg.SendChat(text)), limits.MAX_CHAT_LENGTH
    )


def build_multiplayer_table_menu(client: TableClient, *, show_setup: Command, show_fight: Command) -> Menu:
    """`show_fight` returns to the running fight, and `show_setup` opens a `TableSetupForm`."""
    own_member = client.status.members.get(client.member_id)
    items = [
        *_build_first_table_menu_items(client, show_fight),
        MenuItem(
            "Seats…",
            key="s",
            outcome=f"{len(client.free_seats)} free",
            detail="Take or give up a teammate, a rival or the foes.",
            disabled_reason=None if client.seats else "no fight is set up",
            open_submenu=partial(_build_seats_menu, client),
        ),
        MenuItem("Chat…", key="c", open_submenu=partial(build_chat_menu, client)),
        MenuItem(
            "Your name…",
            key="n",
            outcome=own_member.name if own_member else "",
            open_submenu=partial(
                build_text_entry_menu,
                "Your name",
                "Name",
                lambda name: client.send_request(msg.SetName(name)),
                limits.MAX_NAME_LENGTH,
            ),
        ),
        *(_build_host_menu_items(client, show_setup) if client.is_host else ()),
        MenuItem(
            "Leave the table…",
            key="l",
            detail="Your seats become free. Quitting keeps them.",
            open_submenu=lambda: Menu(
                "Leave the table?",
                (
                    CommandItem("Stay", key="s"),
                    _build_table_request_menu_item(client, "Leave", msg.LeaveTable(), "y"),
                ),
                is_confirmation=True,
            ),
        ),
    ]
    return Menu("The table", tuple(items))


def _build_first_table_menu_items(client: TableClient, show_fight: Command) -> list[MenuItem]:
    """The first row is what Enter should do: start the fight, take a seat, go back to the fight or wait."""
    items: list[MenuItem] = []
    is_fighting = client.status.is_fighting
    if client.is_host and not is_fighting:
        item = _build_table_request_menu_item(client, "Start the fight", msg.StartFight(), "f")
        items.append(evolve(item, detail="Policies play the empty seats."))
    if not client.own_seats and (free_seats := client.free_seats) and client.is_admitted:
        item = _build_table_request_menu_item(client, "Take a free seat", msg.TakeSeats(), "t")
        items.append(evolve(item, outcome=free_seats[0].name, detail="Without a seat, you spectate."))
    if is_fighting:
        items.append(CommandItem("Back to the fight", key="b", on_select=show_fight))
    role = "You have a seat." if client.own_seats else "You will spectate."
    detail = f"{role} {format_host_name(client)} starts the fight."
    return items or [CommandItem("Wait for the host", detail=detail)]


def _build_seat_menu_item(client: TableClient, label: str, seats: Sequence[Seat], detail: str) -> MenuItem:
    """Build the row that gives up `seats` if the player has them all, or else takes the free ones."""
    free_ids = tuple(seat.id for seat in seats if seat in client.free_seats)
    own_ids = tuple(seat.id for seat in seats if seat in client.own_seats)
    item = _build_table_request_menu_item(
        client, label, msg.TakeSeats(free_ids) if free_ids else msg.ReleaseSeats(own_ids)
    )
    is_changing_sides = free_ids and any(seat.faction != seats[0].faction for seat in client.own_seats)
    return evolve(
        item,
        outcome=format_seat_owner(client, seats[0]) if len(seats) == 1 else "",
        detail=detail if free_ids else "Give it up.",
        warning="You give up your seats on the other side." if is_changing_sides else "",
        disabled_reason=None if free_ids or own_ids else "not free",
    )


def _build_seats_menu(client: TableClient) -> Menu:
    assert client.setup is not None
    items = []
    for side_index, side_seats in groupby(client.seats, key=lambda seat: seat.side):
        seats, side_name = list(side_seats), client.setup.scenario.sides[side_index].name
        for seat in seats:
            detail = f"Play for {side_name}." if seat.is_character else "Be their game master."
            items.append(_build_seat_menu_item(client, format_seat_label(seat), [seat], detail))
        if len(seats) > 1:
            items.append(
                _build_seat_menu_item(client, f"All of {side_name}", seats, "Play each that is free.")
            )
    if own_ids := tuple(seat.id for seat in client.own_seats):
        items.append(_build_table_request_menu_item(client, "Spectate", msg.ReleaseSeats(own_ids)))
    return Menu("Seats", assign_hotkeys(items))


def _build_host_menu_items(client: TableClient, show_setup: Command) -> list[MenuItem]:
    options = client.status.options

    def set_options(new_options: msg.TableOptions) -> None:
        client.send_request(msg.SetOptions(new_options))

    remove_items = [
        _build_table_request_menu_item(client, member.name, msg.RemoveMember(member_id))
        for member_id, member in client.status.members.items()
        if member_id != client.member_id
    ]
    return [
        CommandItem(
            "Set up the fight…",
            key="e",
            detail="Pick the rules, foes, team and difficulty.",
            disabled_reason="a fight is in progress" if client.status.is_fighting else None,
            on_select=show_setup,
        ),
        build_cycling_choice_menu_item(
            "Prompt timer",
            "p",
            {seconds: f"{seconds} s" for seconds in limits.PROMPT_TIMEOUTS},
            value=options.prompt_timeout_seconds,
            on_change=lambda seconds: set_options(evolve(options, prompt_timeout_seconds=seconds)),
            detail="Then a defense or other prompt takes its default.",
        ),
        build_cycling_choice_menu_item(
            "Turn timer",
            "i",
            {seconds: f"{seconds} s" if seconds else "Off" for seconds in limits.TURN_TIMEOUTS},
            value=options.turn_timeout_seconds,
            on_change=lambda seconds: set_options(evolve(options, turn_timeout_seconds=seconds)),
            detail="If no one acts for this long, a policy finishes the turn.",
        ),
        CommandItem(
            "Unlock the table" if options.is_locked else "Lock the table",
            key="k",
            detail="A locked table admits only its present members.",
            on_select=partial(set_options, evolve(options, is_locked=not options.is_locked)),
        ),
        MenuItem(
            "Remove a player…",
            key="r",
            detail="They cannot join this table again.",
            disabled_reason=None if remove_items else "no one else is here",
            open_submenu=partial(
                Menu,
                "Remove whom?",
                assign_hotkeys([CommandItem("No one"), *remove_items]),
                is_confirmation=True,
            ),
        ),
    ]


def build_multiplayer_result_menu_items(client: TableClient, show_table: Command) -> list[MenuItem]:
    """Return the result menu's rows that replace those for another skirmish."""

    def send_comment(text: str) -> None:
        client.send_request(msg.SendComment(text))
        if not client.notice:
            client.notice = "The server's host has your comment."

    return [
        evolve(
            _build_table_request_menu_item(client, "Rematch", msg.StartFight(), "r"),
            detail="The same table and seats, with new dice.",
            disabled_reason=None if client.is_host else f"{format_host_name(client)} starts it",
        ),
        CommandItem(
            "The table…", key="b", detail="Chat, or change the seats or the fight.", on_select=show_table
        ),
        MenuItem(
            "Comment for the host…",
            key="m",
            detail="The server's host has the result and replay. Add a word?",
            open_submenu=partial(build_text_entry_menu, "Comment for the host", "Comment", send_comment),
        ),
    ]
