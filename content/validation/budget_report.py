"""Comparison of each encounter's damage dice with a ruleset's written budget."""

from collections.abc import Iterator

from attrs import frozen

from content.factories import combatants
from content.library import Library
from engine.model.components import Difficulty
from engine.model.entities import PLAYER_FACTION
from engine.registry import DEFINITIONS
from engine.setup.encounter import Encounter

PARTY_SIZE = 4
MIN_TOLERANCE_DICE, RELATIVE_TOLERANCE = 1, 0.1


@frozen
class BudgetComparison:
    """The damage `dice` of an encounter's listed foes, and the `budget` for them, over `rounds` rounds."""

    encounter: Encounter
    difficulty: Difficulty
    dice: float
    budget: int
    rounds: int

    @property
    def is_wrongly_labelled_standard(self) -> bool:
        """Whether the encounter is named standard although its listed foes are outside the tolerance."""
        tolerance = max(MIN_TOLERANCE_DICE, RELATIVE_TOLERANCE * self.budget)
        is_off_budget = round(abs(self.dice - self.budget), 6) > tolerance
        return bool(self.encounter.foes) and self.difficulty == "standard" and is_off_budget

    def format_summary(self) -> str:
        if not self.encounter.foes:
            return f"it names no foes; generated ones are fitted to the budget of {self.budget}d6"
        text = f"{self.dice:.1f}d6 against a budget of {self.budget}d6 ({self.dice / self.budget:.0%})"
        text += f" in {self.rounds} rounds"
        if self.is_wrongly_labelled_standard:
            rating = "easy" if self.dice < self.budget else "hard"
            return f'{text}: not standard, so change its foes or set rating = "{rating}"'
        return f"{text}: {self.difficulty}"


def _iter_encounters(library: Library, rules_id: str) -> Iterator[tuple[str, Encounter, Difficulty]]:
    """Yield the id, entry and displayed difficulty of each encounter and story fight."""
    for name, encounter in library.encounters.items():
        yield name, encounter, encounter.rating or "standard"
    for act_id, act in library.acts.items():
        for name, story_fight in act.fights.items():
            yield f"{act_id}.{name}", story_fight, story_fight.get_displayed_difficulty(rules_id)


def compare_encounter_budgets(library: Library, rules_id: str) -> dict[str, BudgetComparison]:
    """Compare each encounter and story fight, by id. Return nothing if the ruleset has no dice budget."""
    rules, get_dice_budget = library.rules[rules_id], DEFINITIONS[rules_id].get_dice_budget
    if get_dice_budget is None:
        return {}
    dice_budget, comparisons = get_dice_budget(rules.config), {}
    for name, encounter, difficulty in _iter_encounters(library, rules_id):
        dice = sum(
            wave.count * wave.budget_share * rules.get_foe_budget_cost(foe)
            for wave in encounter.foes
            for foe in combatants.build_foe_species(library, wave.id, rules_id).combatants
        )
        team_count = 1 + sum(team.camp == PLAYER_FACTION for team in encounter.teams)
        comparisons[name] = BudgetComparison(
            encounter, difficulty, dice, dice_budget.dice * PARTY_SIZE * team_count, dice_budget.rounds
        )
    return comparisons


def format_budget_warning(
    library: Library, base_library: Library, rules_id: str, encounter_id: str | None
) -> str | None:
    """Return a warning if the changes from `base_library` leave the encounter `encounter_id` off budget."""
    if not encounter_id or encounter_id not in library.encounters:
        return None
    comparison, base = (
        compare_encounter_budgets(source, rules_id).get(encounter_id) for source in (library, base_library)
    )
    if (
        comparison
        and base
        and comparison.is_wrongly_labelled_standard
        and comparison.format_summary() != base.format_summary()
    ):
        return f"{encounter_id} now deals {comparison.format_summary()}"
    return None


def list_changed_encounter_budgets(
    library: Library, base_library: Library
) -> list[tuple[str, str, BudgetComparison]]:
    """Return the ruleset id, id and comparison of each fight that `library` adds, overrides or affects."""
    budgets = []
    for rules_id in DEFINITIONS:
        base_comparisons = compare_encounter_budgets(base_library, rules_id)
        for name, comparison in compare_encounter_budgets(library, rules_id).items():
            base = base_comparisons.get(name)
            if base is None or base.encounter is not comparison.encounter or base.dice != comparison.dice:
                budgets.append((rules_id, name, comparison))
    return budgets
