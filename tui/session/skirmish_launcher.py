"""Starting, resuming and repeating skirmishes, each in its own save slot."""

import math
from typing import Any

from attrs import evolve

from engine.model.entities import EntityId
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SaveSummary, SessionState, deserialize_fight, serialize_fight
from saves.store import SaveSlot
from tui.session.fight import FightSession
from tui.session.services import ControllerTemplate, GameServices, generate_seed
lazy from ai.playtest.first_attack_effort import rate_menu_effort_to_first_attack
lazy from content.factories.campaigns import describe_derived_sheets
lazy from content.factories.skirmish import build_skirmish_scenario

SKIRMISH_SAVE_KIND = "skirmish"
MAX_SEED_ATTEMPTS = 100


def start_skirmish(
    services: GameServices,
    config: SkirmishConfig,
    controller_template: ControllerTemplate | None = None,
    *,
    dice_seed: int | None = None,
) -> FightSession:
    """`dice_seed` defaults to `config.seed`."""
    scenario = build_skirmish_scenario(services.options.library, config)
    session = start_skirmish_from_scenario(
        services,
        SessionState(scenario, config),
        config.rules,
        seed=config.seed if dice_seed is None else dice_seed,
        controllers=services.assign_controllers(scenario, controller_template),
    )
    if config.team and (
        notice := describe_derived_sheets(services.options.library, config.team, config.rules)
    ):
        session.log_notice(f"{notice} To change them, edit the team under Teams.")
    return session


def start_quick_fight(
    services: GameServices, ruleset_id: str, encounter_id: str | None = None
) -> FightSession:
    """Start a skirmish on the random seed, out of `MAX_SEED_ATTEMPTS`, with the lowest first attack cost."""
    library = services.options.library
    best_config, best_cost = SkirmishConfig(ruleset_id, generate_seed(), encounter_id), math.inf
    for _ in range(MAX_SEED_ATTEMPTS):
        config = SkirmishConfig(ruleset_id, generate_seed(), encounter_id)
        scenario = build_skirmish_scenario(library, config)
        cost = rate_menu_effort_to_first_attack(library.rules[ruleset_id], scenario, config.seed)
        if cost < best_cost:
            best_config, best_cost = config, cost
        if best_cost == 0:
            break
    return start_skirmish(services, best_config)


def start_rematch(services: GameServices, finished_session: FightSession) -> FightSession:
    """Start the same scenario with the same controllers and default answers, and a new dice seed."""
    state = finished_session.state
    return start_skirmish_from_scenario(
        services,
        SessionState(state.scenario, state.skirmish_config, default_answers=finished_session.default_answers),
        finished_session.fight.rules.id,
        seed=generate_seed(),
        controllers=dict(finished_session.initial_controllers),
    )


def start_similar_skirmish(services: GameServices, finished_session: FightSession) -> FightSession:
    """Start a generated fight with the same ruleset, team, level, difficulty and controllers."""
    state = finished_session.state
    config = state.skirmish_config or SkirmishConfig(finished_session.fight.rules.id)
    config = evolve(config, seed=generate_seed(), encounter=None, map=None)
    return start_skirmish(services, config, (state.scenario, finished_session.initial_controllers))


def start_skirmish_from_scenario(
    services: GameServices,
    session_state: SessionState,
    ruleset_id: str,
    *,
    seed: int,
    controllers: dict[EntityId, str],
) -> FightSession:
    rules = services.options.library.rules[ruleset_id]
    runner, events = FightRunner.start_fight(rules, session_state.scenario, seed, controllers=controllers)
    session = create_skirmish_session(services, runner, session_state)
    session.start_fight(events)
    return session


def resume_skirmish(services: GameServices, slot: SaveSlot) -> FightSession:
    def parse_save(summary: SaveSummary, payload: dict[str, Any]) -> tuple[FightRunner, SessionState]:
        services.crash_context.last_saved_state = summary, payload
        return deserialize_fight(payload)

    (runner, session_state), notice = slot.load_and_claim_slot(parse_save)
    session = create_skirmish_session(services, runner, session_state, slot=slot)
    session.autosave.is_on_disk = True
    if notice:
        session.log_notice(notice)
    return session


def create_skirmish_session(
    services: GameServices, runner: FightRunner, session_state: SessionState, *, slot: SaveSlot | None = None
) -> FightSession:
    """Wrap `runner` in a session that saves to `slot`, or to a new one, and deletes it at the outcome."""
    save_slot = slot or services.store.create_slot(SKIRMISH_SAVE_KIND)
    crash_context = services.crash_context

    def save_skirmish(runner: FightRunner, session_state: SessionState) -> None:
        fight = runner.fight
        if fight.outcome:
            save_slot.delete_slot_if_owned()
            return
        summary = SaveSummary(
            SKIRMISH_SAVE_KIND,
            fight.title,
            fight.rules.id,
            team=fight.sides[0].name,
            location=f"Round {fight.round}",
        )
        crash_context.last_saved_state = summary, serialize_fight(runner, session_state)
        save_slot.save_payload(*crash_context.last_saved_state)

    crash_context.campaign_session = None
    session = services.create_fight_session(runner, session_state, save_skirmish)
    session.autosave = services.create_autosave(save_slot, runner.fight.title)
    return session
