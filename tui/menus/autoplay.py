"""The menu that hands decisions to the game: hints, automatic play and default answers."""

from collections.abc import Callable
from functools import partial

from ai.player_turn_automation import USE_SUGGESTION
from engine.model.actions import TURN_QUESTION
from engine.model.entities import EntityId
from engine.offers import assign_hotkeys, menu_for
from engine.presentation.menus import Menu, MenuItem
from tui.menus.navigator import CommandItem
from tui.session.automatic_answers import KEEP_TURN_OPEN
from tui.session.fight import FightSession


def _list_default_answer_menu_items(
    session: FightSession, question_kind: str, actor: EntityId
) -> list[MenuItem]:
    keys_by_answer = {USE_SUGGESTION: "a"}
    for item in menu_for(session.fight, actor).options:
        if item.default_answer:
            keys_by_answer.setdefault(item.default_answer, "" if item.key in "ahtp" else item.key)
    return [
        CommandItem(
            "Always the suggestion" if answer == USE_SUGGESTION else f"Always {answer}",
            key=key,
            detail="A standing answer: you are asked only when it cannot be given.",
            on_select=partial(session.set_default_answer, actor, question_kind, answer),
        )
        for answer, key in keys_by_answer.items()
    ]


def _list_delete_default_answer_items(session: FightSession) -> list[MenuItem]:
    """Return a row that deletes each existing default answer."""
    return [
        CommandItem(
            f"{session.fight.get_name(entity_id)}'s turn ends itself"
            if question_kind == TURN_QUESTION
            else f"Ask {session.fight.get_name(entity_id)} again",
            outcome=f"{question_kind}: {answer}",
            detail="Drops this standing answer.",
            on_select=partial(session.set_default_answer, entity_id, question_kind, None),
        )
        for entity_id, answers_by_kind in session.default_answers.items()
        for question_kind, answer in answers_by_kind.items()
    ]


def build_autoplay_menu(
    session: FightSession, question_kind: str, actor: EntityId, show_hint: Callable[[], None]
) -> Menu:
    is_turn, unasked_answers = question_kind == TURN_QUESTION, session.unasked_answers
    items = [] if is_turn else _list_default_answer_menu_items(session, question_kind, actor)
    items.append(
        CommandItem("Hint", key="h", detail="The suggestion, and the reason for it.", on_select=show_hint)
    )
    stop_description = "It stops at an Aura break, a fallen ally or a new foe."
    items += [
        CommandItem(
            "Play this turn for me",
            key="t",
            detail=stop_description,
            on_select=partial(session.set_autoplay_scope, "turn"),
        ),
        CommandItem(
            "Play on for me",
            key="p",
            detail=stop_description,
            on_select=partial(session.set_autoplay_scope, "fight"),
        ),
    ]
    if is_turn and unasked_answers.skips_routine_prompts and not unasked_answers.is_turn_kept_open(actor):
        items.append(
            CommandItem(
                "Keep my turns open",
                key="k",
                detail="A standing answer: the turn waits for End turn, even with nothing useful left.",
                on_select=partial(session.set_default_answer, actor, TURN_QUESTION, KEEP_TURN_OPEN),
            )
        )
    return Menu("Let the game decide", assign_hotkeys(items + _list_delete_default_answer_items(session)))
