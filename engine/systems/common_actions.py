"""Actions that are the same under every ruleset."""

from typing import ClassVar, get_args

from attrs import frozen

from engine.grid.bitboard import contains_square, format_coordinates
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview
from engine.model.components import OrderKind, TeammateOrder
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.systems.damage import remove_entity
from engine.systems.objectives import has_remaining_enemies

_ORDER_LABELS = frozendict(
    {"save dust": "save Dust", "all out": "go all out", "objective": "do the objective"}
)


@frozen
class EndTurnAction(Action[FightState]):
    tag: ClassVar[str] = "end-turn"

    def execute_action(self, fight: FightState, context: ActionContext) -> None:
        fight.ready_entities = tuple(
            [entity_id for entity_id in fight.ready_entities if entity_id != self.actor]
        )

    def build_preview(self, fight: FightState) -> ActionPreview:
        return ActionPreview(
            "End turn", "house.turns", detail=f"{fight.get_name(self.actor)} does no more this turn."
        )


@frozen
class RetreatAction(Action[FightState]):
    """Withdraws the actor's whole faction, including its incapacitated members."""

    tag: ClassVar[str] = "retreat"

    def get_validation_error(self, fight: FightState) -> str | None:
        return None if has_remaining_enemies(fight, self.actor) else "there is nothing left to run from"

    def execute_action(self, fight: FightState, context: ActionContext) -> None:
        faction = fight.get_faction(self.actor)
        fight.arrivals = {
            entity_id: arrival
            for entity_id, arrival in fight.arrivals.items()
            if fight.get_faction(entity_id) != faction
        }
        for entity_id in fight.get_allies(self.actor):
            remove_entity(fight, context, "house.retreat", entity_id=entity_id, defeat_state="withdrawn")

    def build_preview(self, fight: FightState) -> ActionPreview:
        return ActionPreview(
            "Retreat", "house.retreat", outcome="ends the fight", warning="A retreat is a loss."
        )


@frozen
class GiveOrderAction(Action[FightState]):
    """Gives `order` to `teammates` at no cost. An `order` of None clears their orders."""

    tag: ClassVar[str] = "give-order"
    teammates: tuple[EntityId, ...]
    order: TeammateOrder | None

    def get_validation_error(self, fight: FightState) -> str | None:
        allies = fight.get_allies(self.actor)
        if not self.teammates or not set(self.teammates) <= set(allies):
            return "no standing teammate to tell"
        if self.order is None:
            return None
        if self.order.kind not in get_args(OrderKind):
            return "no such order"
        if (self.order.kind == "go to") != (self.order.square is not None):
            return "only an order to go somewhere has a square"
        if self.order.square is not None and not contains_square(fight.terrain.floor, self.order.square):
            return "no room to stand there"
        valid_targets = {"focus": fight.get_enemies_and_their_parts(self.actor), "protect": allies}.get(
            self.order.kind, (None,)
        )
        return None if self.order.target in valid_targets else "not a target for that order"

    def execute_action(self, fight: FightState, context: ActionContext) -> None:
        for entity_id in self.teammates:
            if self.order:
                fight.orders[entity_id] = self.order
            else:
                fight.orders.pop(entity_id, None)
        names = ", ".join(map(fight.get_name, self.teammates))
        detail = f"{names}: {format_teammate_order(fight, self.order)}"
        context.emit_event(MessageEvent("house.orders", "{actor} tells {detail}.", self.actor, detail=detail))

    def build_preview(self, fight: FightState) -> ActionPreview:
        target = self.order.target if self.order else None
        square = self.order.square if self.order else None
        squares = 1 << square if square is not None and square >= 0 else 0
        text = format_teammate_order(fight, self.order)
        return ActionPreview(
            text[0].upper() + text[1:], "house.orders", cost="free", target=target, squares=squares
        )


def format_teammate_order(fight: FightState, order: TeammateOrder | None) -> str:
    if order is None:
        return "use your judgement"
    words = _ORDER_LABELS.get(order.kind, order.kind)
    if order.square is not None:
        return f"{words} {format_coordinates(order.square)}"
    return words if order.target is None else f"{words} {fight.get_name(order.target)}"
