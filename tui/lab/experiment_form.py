"""The Lab's form, which configures and starts experiments."""

from collections.abc import Callable
from functools import partial

from attrs import evolve

from ai.playtest.fight_simulation import count_available_cpus
from ai.policies.registry import BUILTIN_POLICIES
from content.factories.encounters import get_encounter, get_encounter_field_key_path, index_encounters
from content.library import ContentError
from engine.presentation.menus import Menu, MenuItem, TextInput
from engine.runner import FightRunner
from engine.setup.skirmish_config import SkirmishConfig
from saves.format import SessionState
from tui.cli.parser import DEFAULT_TUNING_FIGHTS
from tui.lab.experiment_worker import ExperimentWorker
from tui.lab.experiments import ComparisonExperiment, Experiment
from tui.lab.simulation_config import SimulationConfig
from tui.lab.sweeps import SearchExperiment, SweepExperiment
from tui.lab.tuning.experiment import TuningExperiment
from tui.lab.value_ranges import parse_key_value, parse_sweep_axis
from tui.menus.navigator import CommandItem, build_cycling_choice_menu_item
from tui.menus.skirmish_setup import SkirmishForm
from tui.session import pack_reload
from tui.session.fight import FightSession
from tui.session.services import GameServices
from tui.session.skirmish_launcher import create_skirmish_session

FIGHT_COUNT_CHOICES = (20, 50, 100, 200, 500, 1000, 5000)
TARGET_WIN_RATE_CHOICES = (0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2)
AXIS_SEPARATOR = ";"
MAX_SINGLE_PROCESS_FIGHTS = 50  # this many fights finish before a process pool would start


def start_fight_from_seed(
    services: GameServices, simulation_config: SimulationConfig, seed: int
) -> FightSession:
    """Start the experiment's fight for `seed`, with a human controlling the hero."""
    scenario, config = simulation_config.build_scenario(seed), evolve(simulation_config.skirmish, seed=seed)
    controllers = services.assign_controllers(scenario)
    for entity_id, member in enumerate(scenario.participants[1:], 1):
        controllers[entity_id] = (
            simulation_config.foe_ai if scenario.sides[member.side].faction else simulation_config.team_ai
        )
    runner, opening_events = FightRunner.start_fight(
        simulation_config.library.rules[config.rules], scenario, seed, controllers=controllers
    )
    session = create_skirmish_session(services, runner, SessionState(scenario, config))
    session.start_fight(opening_events)
    return session


class ExperimentForm(SkirmishForm):
    """The skirmish form with experiment items. The front end sets `show_results` and `show_message`."""

    def __init__(self, services: GameServices, config: SkirmishConfig | None = None) -> None:
        super().__init__(services, lambda opening: None)
        self.fights, self.tuning_fights, self.target = 200, DEFAULT_TUNING_FIGHTS, 0.7
        self.team_ai, self.foe_ai = services.options.team_ai, services.options.foe_ai
        self.last_worker: ExperimentWorker | None = None
        self.show_results: Callable[[ExperimentWorker], object] = lambda worker: None
        self.show_message: Callable[[str], object] = lambda text: None
        self.config = config or self.config
        self.sync_form_with_library()

    def sync_form_with_library(self) -> None:
        """Use the current library, and clear any encounter, map or team id that it lacks."""
        library = self._library = self._services.options.library
        for name, entries in (
            ("encounter", index_encounters(library)),
            ("map", library.maps),
            ("team", library.teams),
        ):
            entry_id = (getattr(self.config, name) or "").strip().lower()
            self.config = evolve(self.config, **{name: entry_id if entry_id in entries else None})  # type: ignore[arg-type]
        self.set_form_field("seed", self.config.seed)

    def _reload_packs(self) -> None:
        try:
            pack_reload.reload_packs(self._services)
        except ContentError as error:
            self.show_message(str(error))
        else:
            self.sync_form_with_library()
            self.show_message(
                self._library.skipped_pack_messages[0]
                if self._library.skipped_pack_messages
                else "The packs were read again."
            )

    def _start_experiment(self, experiment_type: type[Experiment], text: str = "") -> None:
        simulation_config = SimulationConfig(self._library, self.config, self.team_ai, foe_ai=self.foe_ai)
        is_small_run = experiment_type is Experiment and self.fights <= MAX_SINGLE_PROCESS_FIGHTS
        shared = (simulation_config, self.fights, 1 if is_small_run else count_available_cpus())
        try:
            if experiment_type is Experiment:
                experiment = Experiment(*shared)
            elif experiment_type is ComparisonExperiment:
                experiment = ComparisonExperiment(*shared, changes=[parse_key_value(text)])
            elif experiment_type is TuningExperiment:
                experiment = TuningExperiment(
                    simulation_config, self.tuning_fights, count_available_cpus(), target_win_rate=self.target
                )
            elif experiment_type is SearchExperiment:
                axes = [parse_sweep_axis(text, all_integers=True)]
                experiment = SearchExperiment(*shared, axes=axes, target_win_rate=self.target)
            else:
                experiment = SweepExperiment(
                    *shared, axes=list(map(parse_sweep_axis, text.split(AXIS_SEPARATOR)))
                )
        except ContentError as error:
            self.show_message(str(error))
            return
        self.last_worker = ExperimentWorker(experiment)
        self.show_results(self.last_worker)

    def _build_experiment_parameter_menu(
        self, experiment_type: type[Experiment], title: str, prompt: str, presets: dict[str, str]
    ) -> Menu:
        def build_run_item(label: str, text: str) -> MenuItem:
            return CommandItem(
                label, detail=text, on_select=partial(self._start_experiment, experiment_type, text)
            )

        items = tuple(build_run_item(label, text) for label, text in presets.items())
        return Menu(title, items, text_input=TextInput(prompt, partial(build_run_item, "Run this")))

    def _list_comparison_presets(self) -> dict[str, str]:
        library = self._library
        presets = {"Without the packs": "pack=none"} if library.sources.pack_paths else {}
        presets |= {
            f"Played by {name}": f"team-ai={name}" for name in BUILTIN_POLICIES if name != self.team_ai
        }
        return presets | {f"Team {team.name}": f"team={name}" for name, team in library.teams.items()}

    def _list_sweep_presets(self) -> dict[str, str]:
        library, config, presets = self._library, self.config, {}
        for foe_group in get_encounter(library, config.encounter).foes if config.encounter else ():
            foe = library.foes[foe_group.id]
            health = getattr(foe, config.rules).health
            presets[f"{foe.name}: health"] = (
                f"foes.{foe_group.id}.health={max(1, health // 2)}..{min(9999, health * 4)}"
            )
            foes_key = get_encounter_field_key_path(library, config.encounter or "", "foes")
            presets[f"{foe.name}: how many"] = f"{foes_key}.{foe_group.id}.count=1..8"
        return presets | {
            "The team's Aura": f"rules.{config.rules}.aura=4..20",
            "The team's size": "size=1..6",
            "Difficulty": "difficulty=easy,standard,hard,deadly",
        }

    def build_menu(self) -> Menu:
        def build_experiment_item(
            label: str, key: str, experiment_type: type[Experiment], detail: str
        ) -> MenuItem:
            prompt, list_presets = (
                ("KEY=VALUE", self._list_comparison_presets)
                if experiment_type is ComparisonExperiment
                else ("KEY=LOW..HIGH", self._list_sweep_presets)
            )
            return MenuItem(
                f"{label}…",
                key=key,
                detail=detail,
                disabled_reason=disabled_reason,
                open_submenu=lambda: self._build_experiment_parameter_menu(
                    experiment_type, label, prompt, presets=list_presets()
                ),
            )

        def build_attribute_item(
            label: str, key: str, attribute: str, labels_by_value: dict[object, str], detail: str
        ) -> MenuItem:
            return build_cycling_choice_menu_item(
                label,
                key,
                labels_by_value,
                value=getattr(self, attribute),
                on_change=partial(setattr, self, attribute),
                detail=detail,
            )

        policies: dict[object, str] = {
            attribute: attribute for attribute in (*BUILTIN_POLICIES, *self._services.options.plugins)
        }
        disabled_reason, last_worker = self.error_message or None, self.last_worker
        items = (
            CommandItem(
                "Run the fights",
                key="f",
                disabled_reason=disabled_reason,
                on_select=partial(self._start_experiment, Experiment),
            ),
            build_experiment_item(
                "Compare", "c", ComparisonExperiment, "Change one thing and play the same seeds."
            ),
            build_experiment_item(
                "Sweep", "w", SweepExperiment, "Chart the win rate across a range, or two with ; between."
            ),
            build_experiment_item(
                "Search", "s", SearchExperiment, "Find the value that gives the wanted win rate."
            ),
            CommandItem(
                f"Tune to {self.target:.0%}",
                key="i",
                detail="Find a small change that gives the wanted wins. It takes about a minute.",
                disabled_reason=disabled_reason
                or (None if self.config.encounter else "choose an encounter first"),
                on_select=partial(self._start_experiment, TuningExperiment),
            ),
            *(
                [CommandItem("Last result", key="z", on_select=partial(self.show_results, last_worker))]
                if last_worker
                else []
            ),
            *(item for item in super().build_menu().options if item.key not in ("f", "s", "h")),
            build_attribute_item(
                "Fights",
                "g",
                "fights",
                {count: f"{count:,}" for count in FIGHT_COUNT_CHOICES},
                "For each setup.",
            ),
            build_attribute_item("Team policy", "a", "team_ai", policies, "Who plays the team."),
            build_attribute_item("Foe policy", "o", "foe_ai", policies, "Who plays the foes."),
            build_attribute_item(
                "Wanted wins",
                "u",
                "target",
                {rate: f"{rate:.0%}" for rate in TARGET_WIN_RATE_CHOICES},
                "For a search or a tuning.",
            ),
            CommandItem(
                "Reload the packs", key="p", detail="Read their files again.", on_select=self._reload_packs
            ),
        )
        return Menu("The Lab", items)
