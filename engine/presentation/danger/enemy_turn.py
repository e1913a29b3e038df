"""Predicts the attacks of the enemies' coming turn by playing that turn on a clone."""

from collections.abc import Callable, Sequence

from attrs import frozen

from engine import flow
from engine.dice.amount import Amount
from engine.dice.rolls import Roll, RollResult, force_roll_result
from engine.dice.sources import MedianDice
from engine.grid.bitboard import Square
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import TURN_QUESTION, Action, Prompt, Question
from engine.model.entities import EntityId
from engine.model.events import DamageEvent
from engine.model.state import FightState
from engine.presentation.danger.vitals_distribution import VitalsDistribution, VitalsRules
from engine.presentation.presenter import get_presenter
from engine.systems.effects import apply_effects
from engine.systems.map_events import ONSLAUGHT_RULE_ID
from engine.systems.targeting import is_hostile_ability

type ActionChooser = Callable[[FightState, Question], Action]  # must be deterministic and stateless
MAX_PREDICTED_ACTIONS = 400
_DISPLACING_VERBS = ("status", "push", "pull")


@frozen
class IncomingAttack:
    """One predicted roll against `victim`, made from `origin`. All of `damage` applies if it hits.

    `is_declared` marks a binding intent; other attacks are the attacker's likeliest choice. `attacker` and
    `origin` are None for damage from the terrain or an onslaught.
    """

    attacker: EntityId | None
    victim: EntityId
    name: str
    odds: float
    damage: tuple[Amount, ...]
    origin: Square | None = None
    is_declared: bool = False
    is_area: bool = False


@frozen
class HeroForecast:
    """The outcome of `attacks` for one hero.

    `worst_damage` assumes that all of them hit for their maximum. It is not a bound if an enemy changes
    target, which `DangerReport.list_possible_attackers` allows for.
    """

    mean_damage: float = 0.0
    worst_damage: int = 0
    aura_break_chance: float = 0.0
    fall_chance: float = 0.0
    attacks: tuple[IncomingAttack, ...] = ()


@frozen
class TurnForecast:
    """`heroes` has each active member of the faction. `end_squares` has each enemy that would move."""

    heroes: frozendict[EntityId, HeroForecast]
    end_squares: frozendict[EntityId, Square]

    @property
    def mean_damage(self) -> float:
        return sum(hero.mean_damage for hero in self.heroes.values())

    def list_attacks_by_attacker(self, attacker: EntityId) -> list[IncomingAttack]:
        """Return the attacks of `attacker`, declared ones first."""
        attacks = [
            attack for hero in self.heroes.values() for attack in hero.attacks if attack.attacker == attacker
        ]
        return sorted(attacks, key=lambda attack: not attack.is_declared)


class _TurnSimulation(ActionContext):
    """Records each attack on `heroes` with its odds instead of rolling it.

    Later choices see each victim's median vitals, and the statuses and pushes of attacks that probably hit.
    """

    def __init__(self, fight: FightState, heroes: Sequence[EntityId], vitals_rules: VitalsRules) -> None:
        super().__init__(MedianDice())
        self.fight = fight.clone_state()
        self.attacks: dict[EntityId, list[IncomingAttack]] = {hero: [] for hero in heroes}
        self.distributions = {hero: VitalsDistribution(vitals_rules, fight, hero) for hero in heroes}
        self._is_declared = False

    def resolve_roll(self, roll: Roll, actor: EntityId) -> RollResult:
        return force_roll_result(roll, success=False)

    def select_ability_victims(
        self, monster_id: EntityId, ability: Ability, victims: Sequence[EntityId]
    ) -> Sequence[EntityId]:
        if not is_hostile_ability(ability):
            return victims
        for victim in victims:
            if victim in self.attacks:
                self._record_monster_attack(monster_id, ability, victim)
        return ()

    def _record_monster_attack(self, monster_id: EntityId, ability: Ability, victim: EntityId) -> None:
        fight = self.fight
        odds, damage = fight.rules.forecast_monster_attack(fight, monster_id, ability, victim)
        effects = [effect for effect in ability.effects if effect.on == "target"]
        amounts = (damage, *(effect.amount for effect in effects if effect.verb == "deal"))
        self._record_forecast_attack(
            IncomingAttack(
                monster_id,
                victim,
                ability.name,
                odds,
                tuple(filter(None, amounts)),
                origin=fight.at[monster_id],
                is_declared=self._is_declared,
                is_area=ability.radius > 0,
            )
        )
        if odds >= 0.5:
            displacing = [effect for effect in effects if effect.verb in _DISPLACING_VERBS]
            apply_effects(fight, self, ability.rule, user=monster_id, effects=displacing, targets=(victim,))
            self._record_indirect_damage(odds)

    def _record_forecast_attack(self, attack: IncomingAttack) -> None:
        self.attacks[attack.victim].append(attack)
        distribution = self.distributions[attack.victim]
        distribution.add_attack_to_distribution(attack.odds, attack.damage, is_area=attack.is_area)
        if self.fight.is_active(attack.victim):
            distribution.apply_median_vitals(self.fight)

    def _record_indirect_damage(self, odds: float) -> None:
        """Record and clear the `DamageEvent`s that needed no roll, such as those of falls and hazards."""
        for event in self.events:
            if isinstance(event, DamageEvent) and event.target in self.attacks and event.amount:
                damage = (Amount(len(event.faces), event.amount - sum(event.faces)),)
                name = "onslaught" if event.rule == ONSLAUGHT_RULE_ID else "terrain"
                self._record_forecast_attack(
                    IncomingAttack(None, event.target, name, odds, damage, is_area=True)
                )
        self.events.clear()

    def _apply_action(self, action: Action) -> None:
        fight, attacker = self.fight, action.actor
        self._is_declared = fight.due is not None
        victim = action.build_preview(fight).target if action.is_attack else None
        flow.apply_action(fight, action, self)
        if victim in self.attacks and (
            attack := get_presenter(fight).forecast_plain_attack(fight, attacker, victim)
        ):
            self._record_forecast_attack(
                IncomingAttack(attacker, victim, "attack", attack.odds, (attack.damage,), fight.at[attacker])
            )

    def play_enemy_turns(self, faction: int, choose_action: ActionChooser) -> None:
        """Skip the rest of the turn of `faction`, then play until its next turn or the fight's end."""
        fight, has_enemy_acted = self.fight, False
        last_turn = fight.turn + len(fight.turn_order)
        flow.discard_pending_steps(fight, self)
        for _ in range(MAX_PREDICTED_ACTIONS):
            self._record_indirect_damage(1)
            if fight.question is None or fight.turn >= last_turn:
                return
            if fight.sides[fight.active_side].faction == faction:
                if has_enemy_acted:
                    return
                fight.ready_entities = ()
                flow.discard_pending_steps(fight, self)
            elif fight.question.kind == TURN_QUESTION:
                has_enemy_acted = True
                self._apply_action(choose_action(fight, fight.question))
            else:
                prompt = fight.stack[-1]
                assert isinstance(prompt, Prompt)
                self._apply_action(prompt.get_default_action(fight))


def forecast_enemy_turn(
    fight: FightState, faction: int, choose_action: ActionChooser, vitals_rules: VitalsRules
) -> TurnForecast:
    """Return the forecast for `faction` if it does nothing more before its enemies act.

    The odds are exact for the predicted attacks. Real rolls can change the undeclared attacks that follow.
    """
    heroes = [hero for hero in fight.at if fight.is_active(hero) and fight.get_faction(hero) == faction]
    simulation = _TurnSimulation(fight, heroes, vitals_rules)
    if heroes and fight.outcome is None:
        simulation.play_enemy_turns(faction, choose_action)
    forecasts = {
        hero: HeroForecast(
            distribution.mean_damage,
            distribution.worst_damage,
            distribution.aura_break_chance,
            distribution.fall_chance,
            tuple(simulation.attacks[hero]),
        )
        for hero, distribution in simulation.distributions.items()
    }
    end_squares = {
        entity_id: square
        for entity_id, square in simulation.fight.at.items()
        if entity_id not in forecasts
        and entity_id not in fight.parts
        and square != fight.at.get(entity_id, square)
    }
    return TurnForecast(frozendict(forecasts), frozendict(end_squares))
