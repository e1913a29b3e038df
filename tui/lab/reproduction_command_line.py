"""The command line that reproduces a played skirmish."""

from tui.lab.simulation_config import SimulationConfig
from tui.session.fight import FightSession
from tui.session.replay import matches_current_library
from tui.session.services import GameServices


def format_skirmish_command(services: GameServices, session: FightSession) -> str | None:
    """Return the command, or None if `session` is not a skirmish or its content has since changed."""
    options, config, rules = services.options, session.state.skirmish_config, session.fight.rules
    if config is None or not matches_current_library(
        options.library, session.state, rules.id, rules_config=rules.config
    ):
        return None
    simulation_config = SimulationConfig(options.library, config, options.team_ai, foe_ai=options.foe_ai)
    return simulation_config.format_reproduction_command(config.seed, session.runner.dice.seed)
