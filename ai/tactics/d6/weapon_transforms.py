"""Plans the attack that follows a weapon transformation."""

from ai.ideas import Idea, best
from ai.tactics.d6 import attacks
from ai.tactics.evaluation import Evaluator
from engine.d6.attack import AttackAction
from engine.d6.combo import ComboAction
from engine.d6.state import D6FightState
from engine.d6.transform_attack import TransformAndAttackAction, build_state_after_weapon_transform
from engine.grid.bitboard import SquareMask


def append_attack_to_transform(
    fight: D6FightState, evaluator: Evaluator, transform_idea: Idea, avoided_squares: SquareMask
) -> Idea:
    """Return `transform_idea` with the attack that follows it, unless a combo or no attack would follow."""
    entity_id = transform_idea.action.actor
    if fight.count_actions_left(entity_id) < 2:
        return transform_idea
    transformed = build_state_after_weapon_transform(fight, entity_id)
    evaluator = Evaluator(transformed, entity_id, evaluator.estimates)
    ideas = attacks.list_attack_ideas(transformed, evaluator, entity_id, avoided_squares, busy_ids=set())
    if not ideas or isinstance(best(ideas).action, ComboAction):
        return transform_idea
    attack = attacks.add_dust_to_attack(transformed, evaluator, best(ideas)).action
    assert isinstance(attack, AttackAction)
    action = TransformAndAttackAction.create_transform_from_attack(attack)
    return Idea(action, transform_idea.score, transform_idea.motive, target_id=attack.target)
