"""Routes a fight's questions to the policies that control its entities."""

from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from random import Random
from typing import Any

from ai.ideas import Idea
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.plugin_files import format_plugin_exception
from ai.policies.protocol import Policy, PolicyFactory
from ai.policies.registry import BUILTIN_POLICIES, HINT_POLICY, PolicyError
from ai.tactics.base import Tactics
from ai.tactics.d6.tactics import D6Tactics
from ai.tactics.roc.tactics import RocTactics
from engine.flow import check
from engine.model.actions import Action, Question
from engine.model.state import FightState
from engine.serialization.converter import converter

TACTICS_TYPES: frozendict[str, type[Tactics]] = frozendict(d6=D6Tactics, roc=RocTactics)
MAX_PLUGIN_ACTIONS_PER_TURN = 100  # multiplied by the number of entities


class PolicyDispatcher:
    """`plugins` maps the plug-in names that the user gave in this run to their loaded factories."""

    def __init__(
        self, fight: FightState, seed: int, plugins: Mapping[str, PolicyFactory] | None = None
    ) -> None:
        self.tactics = TACTICS_TYPES[fight.rules.id](fight)
        self.policy_types = {**(plugins or {}), **BUILTIN_POLICIES}
        self._seed = seed
        self._action_counts_by_turn = Counter[int]()
        self._policies: dict[str, Policy] = {}

    def choose_idea(self, policy_name: str, fight: FightState, question: Question) -> Idea:
        """Return a legal answer from `policy_name`, or raise a `PolicyError` that names the policy."""
        if policy_name in BUILTIN_POLICIES:
            return (self._policies.get(policy_name) or self._get_or_create_policy(policy_name)).choose(
                fight, question
            )
        try:
            plugin: Any = self._get_or_create_policy(policy_name)  # compiled code enforces return types
            answer: object = plugin.choose(fight.clone_state(), question)
            idea = Idea(answer) if isinstance(answer, Action) else answer
            if not isinstance(idea, Idea):
                error_message: str | None = f"it returned {idea!r:.60}, not an Idea or an Action"
            elif idea.action.actor not in question.actors:
                error_message = f"actor {idea.action.actor!r} is not in question.actors {question.actors}"
            else:
                # The round trip rejects a field of the wrong type now, rather than in a later save.
                action = converter.structure(converter.unstructure(idea.action, Action), Action)
                if not (
                    error_message := check(fight, action) or self._count_action_and_get_limit_error(fight)
                ):
                    idea.format_reason(fight)
                    return Idea(action, float(idea.score), idea.motive, target_id=idea.target_id)
        except (Exception, SystemExit) as error:
            raise self._build_policy_error(
                policy_name, fight, f"raised {format_plugin_exception(error)}"
            ) from error
        raise self._build_policy_error(policy_name, fight, f"answered illegally: {error_message}")

    def _build_policy_error(self, policy_name: str, fight: FightState, problem: str) -> PolicyError:
        return PolicyError(f"the policy {policy_name!r} {problem} (seed {self._seed}, round {fight.round})")

    def clone_dispatcher(self, fight: FightState) -> PolicyDispatcher:
        """Return a dispatcher for the clone `fight`, with copies of the policies and their generators."""
        clone = PolicyDispatcher(fight, self._seed, self.policy_types)
        clone.tactics = self.tactics
        clone._action_counts_by_turn = self._action_counts_by_turn.copy()
        clone._policies = deepcopy(self._policies, {id(self.tactics): self.tactics})
        return clone

    def _count_action_and_get_limit_error(self, fight: FightState) -> str | None:
        """Limit plug-in actions per turn, because free actions could otherwise repeat indefinitely."""
        self._action_counts_by_turn[fight.turn] += 1
        limit = MAX_PLUGIN_ACTIONS_PER_TURN * len(fight.profiles)
        if self._action_counts_by_turn[fight.turn] > limit:
            return f"it never ends its turn (more than {limit} actions)"
        return None

    def _get_or_create_policy(self, policy_name: str) -> Policy:
        if policy_name not in self._policies:
            self._policies[policy_name] = self.policy_types[policy_name](
                self.tactics, Random(f"policy {policy_name} {self._seed}")
            )
        return self._policies[policy_name]

    def suggest_idea(self, fight: FightState, question: Question) -> Idea:
        """Return the choice of `tactician`, which the player's menu preselects."""
        return self.choose_idea(DEFAULT_POLICY, fight, question)

    def search_best_action_for_hint(self, fight: FightState, question: Question) -> Idea:
        """Return the choice of `veteran`. It can take 0.3 seconds, so call this only on request."""
        return self.choose_idea(HINT_POLICY, fight, question)


def format_idea_explanation(fight: FightState, idea: Idea) -> str:
    """Return the reason for `idea`, with its score if that is between 0 and 100 and it has no figures."""
    reason = idea.format_reason(fight)
    if reason != Idea.format_reason(idea, fight):
        return reason
    return f"{reason} (worth {idea.score:.1f} damage)" if reason and 0 < idea.score < 100 else reason
