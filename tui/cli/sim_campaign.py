"""`remnant sim --campaign`."""

import json
import sys
from argparse import Namespace

from rich.console import Console
from rich.progress import track

from ai.playtest.campaign_simulation import CampaignSimulationConfig, CampaignStatistics, simulate_campaigns
from ai.playtest.fight_simulation import count_available_cpus
from ai.playtest.statistics import compute_wilson_interval
from content.factories import campaigns
from content.library import ContentError
from engine.campaign.builder.hero_generator import get_team_creation_error
from engine.campaign.content import CampaignContent
from tui.cli.arguments import build_skirmish_config, load_library_from_args, load_policy_plugins
from tui.cli.parser import INTERRUPTED_EXIT_CODE


def run_campaign_simulation(args: Namespace) -> int:
    library = load_library_from_args(args)
    load_policy_plugins(args)
    content = campaigns.build_campaign_content(
        library, args.rules, args.campaign or campaigns.find_longest_campaign_id(library)
    )
    team_draft = campaigns.build_team_draft(library, args.team, args.rules) if args.team else None
    if team_draft and (error_message := get_team_creation_error(content, team_draft.members)):
        raise ContentError(f"Team {team_draft.name} cannot play a campaign: {error_message}")
    config = CampaignSimulationConfig(
        content,
        build_skirmish_config(args, library).seed,
        team_draft,
        team_ai=args.team_ai,
        foe_ai=args.foe_ai,
        scars=args.scars,
        challenge=args.challenge,
        length=args.length,
        job_policy=args.job_policy,
    )
    results = simulate_campaigns(config, args.runs, args.jobs or count_available_cpus())
    statistics, exit_code = CampaignStatistics(), 0
    try:
        hide_progress = not sys.stderr.isatty()
        for result in track(
            results,
            "Campaigns",
            args.runs,
            console=Console(stderr=True),
            transient=True,
            disable=hide_progress,
        ):
            statistics.merge_statistics_from(result)
    except KeyboardInterrupt:
        exit_code = INTERRUPTED_EXIT_CODE
    finally:
        results.close()
    print(
        json.dumps(_build_json_report(statistics, config), indent=2)
        if args.json
        else _format_campaign_simulation_summary(statistics, config)
    )
    return exit_code


def _build_fight_statistics(
    statistics: CampaignStatistics, content: CampaignContent
) -> dict[str, dict[str, float]]:
    """Return statistics by fight id: story fights in story order, then contracts."""
    return {
        name: {
            "fought": fight_count,
            "win_rate": statistics.victories[name] / fight_count,
            "mean_rounds": statistics.rounds[name] / fight_count,
        }
        for name in dict.fromkeys([*content.fights, *sorted(statistics.fought)])
        if (fight_count := statistics.fought[name])
    }


def _build_json_report(statistics: CampaignStatistics, config: CampaignSimulationConfig) -> dict[str, object]:
    counts, runs = statistics.counts, statistics.counts["runs"] or 1
    return {
        "seed": config.seed,
        "challenge": config.challenge,
        "runs": counts["runs"],
        "finished": counts["finished"],
        "wins": counts["wins"],
        "win_rate_ci": compute_wilson_interval(counts["wins"], counts["runs"]),
        "mean_missions": counts["missions"] / runs,
        "mean_level": counts["levels"] / runs,
        "mean_deaths": counts["deaths"] / runs,
        "mean_lien": counts["lien"] / runs,
        "endings": dict(statistics.endings),
        "fights": _build_fight_statistics(statistics, config.content),
        "scenes": {name: statistics.scenes[name] for name in config.content.scenes},
        "usage": dict(sorted(statistics.usage.items())),
    }


def _format_campaign_simulation_summary(
    statistics: CampaignStatistics, config: CampaignSimulationConfig
) -> str:
    counts, runs, content = statistics.counts, statistics.counts["runs"] or 1, config.content
    low, high = compute_wilson_interval(counts["wins"], counts["runs"])
    lines = [
        f"{counts['runs']} runs of {content.spec.name} under {content.rules.name} from seed {config.seed}, "
        f"{config.team_ai} against {config.foe_ai}, {config.challenge} challenge",
        f"{counts['finished']} reached an ending; {counts['wins']} won the finale ({low:.0%} to {high:.0%})",
        f"On average: {counts['missions'] / runs:.1f} missions and contracts, {counts['deaths'] / runs:.1f} "
        f"deaths, level {counts['levels'] / runs:.1f} and {counts['lien'] / runs:.0f} Lien at the end",
        "Endings: " + ", ".join(f"{name} {count}" for name, count in statistics.endings.most_common()),
        "",
        f"{'Fight':<28} Fought   Won  Rounds",
    ]
    lines += [
        f"{name:<28} {row['fought']:>6} {row['win_rate']:>5.0%} {row['mean_rounds']:>7.1f}"
        for name, row in _build_fight_statistics(statistics, content).items()
    ]
    arc_scene_ids = {name for arc in content.arcs_with_qualified_node_ids.values() for name in arc.scenes}
    if unplayed_scene_ids := [
        name for name in content.scenes if not statistics.scenes[name] and name not in arc_scene_ids
    ]:
        lines += ["", f"Scenes never played: {', '.join(unplayed_scene_ids)}"]
    return "\n".join(lines)
