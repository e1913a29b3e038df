"""One menu choice that answers several consecutive prompts."""

from attrs import frozen

from engine.model.actions import Action, ActionPreview
from engine.model.state import FightState


@frozen
class CombinedAnswer(Action[FightState]):
    """`first_action` answers the pending prompt. Each later prompt takes the first legal one of `follow_ups`.

    With no `follow_ups`, the next prompt is put to the player even if it has a routine answer.
    Only menus hold this type. The session applies its parts one by one, so it is never recorded.
    """

    first_action: Action
    follow_ups: tuple[Action, ...]

    def build_preview(self, fight: FightState) -> ActionPreview:
        return self.first_action.build_preview(fight)


def combine_prompt_answers(first_action: Action, *follow_ups: Action) -> Action:
    """Return a `CombinedAnswer`, or `first_action` itself if there are no `follow_ups`."""
    return CombinedAnswer(first_action.actor, first_action, follow_ups) if follow_ups else first_action


def split_combined_answer(action: Action) -> tuple[Action, tuple[Action, ...]]:
    """Return the first action and the follow-ups of `action`. This inverts `combine_prompt_answers`."""
    return (action.first_action, action.follow_ups) if isinstance(action, CombinedAnswer) else (action, ())
