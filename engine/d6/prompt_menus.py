"""The menu of `JoinComboPrompt`, the only prompt in Test Chamber."""

from attrs import frozen

from engine.d6.combo import DeclineComboAction, JoinComboAction, JoinComboPrompt, get_join_combo_prompt
from engine.d6.dust_menus import DustSelection
from engine.d6.state import D6FightState
from engine.model.actions import Action, Prompt
from engine.offers import build_action_menu_item
from engine.presentation.menus import Menu


@frozen
class _JoinDustSelection(DustSelection):
    """The Dust menu of a combo partner, with items to join and to decline."""

    @property
    def action(self) -> Action:
        return JoinComboAction(self.base_action.actor, self.base_action.dust)

    def build_menu(self) -> Menu:
        fight, lead = self.fight, get_join_combo_prompt(self.fight).joined[0]
        items = [
            build_action_menu_item(fight, self.action, "c"),
            *self.list_dust_menu_items(),
            *self.list_retarget_menu_items(),
        ]
        items.append(build_action_menu_item(fight, DeclineComboAction(self.base_action.actor), "d"))
        return Menu(
            f"{fight.get_name(lead.actor)} calls a combo on {fight.get_name(lead.target)}", tuple(items)
        )


def build_prompt_menu(fight: D6FightState, prompt: Prompt[D6FightState]) -> Menu:
    assert isinstance(prompt, JoinComboPrompt)
    return _JoinDustSelection(
        fight, prompt.pending[0], prompt.pending[0].target, alternative_actions=()
    ).build_menu()
