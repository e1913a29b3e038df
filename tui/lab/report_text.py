"""Experiment reports as lines of styled text, with tables and bar charts."""

from collections.abc import Sequence
from itertools import batched

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from ai.playtest.report import Report, classify_difficulty
from tui.lab import report_tables as tables
from tui.lab.report_tables import Table

DIFFICULTY_ROLES = frozendict(easy="good", standard="good", hard="fair")
MIN_NAME_WIDTH = 16


def _render_report_table(table: Table, max_width: int | None = None) -> list[Text]:
    """Align `table`, shortening its first column to fit `max_width`. The first line is the heading."""
    rows = [table.headings, *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if max_width:
        widths[0] = min(widths[0], max(MIN_NAME_WIDTH, max_width - sum(width + 2 for width in widths[1:])))
    lines = []
    for index, (name, *cells) in enumerate(rows):
        if cell_len(name) > widths[0]:
            name = set_cell_size(name, widths[0] // 2) + "…" + name[-((widths[0] - 1) // 2) :]
        aligned_cells = "".join(f"  {cell:>{width}}" for cell, width in zip(cells, widths[1:], strict=True))
        role = table.roles[index - 1] if index and table.roles else ""
        lines.append(
            Text.assemble((set_cell_size(name, widths[0]), role), aligned_cells, style="" if index else "dim")
        )
    return lines


def _get_difficulty_style_role(run: Report) -> str:
    return DIFFICULTY_ROLES.get(classify_difficulty(run["win_rate"]), "bad")


def _render_win_rate_bar(run: Report, width: int) -> Text:
    """Render a bar filled up to the win rate and shaded across its confidence interval."""
    if not run["fights"]:
        return Text("·" * width, "line")
    low, rate, high = sorted(round(end * width) for end in (run["win_rate"], *run["win_rate_ci"]))
    return Text.assemble(
        ("█" * low + "▓" * (rate - low) + "░" * (high - rate), _get_difficulty_style_role(run)),
        ("·" * (width - high), "line"),
    )


def _render_heading(run: Report, count_suffix: str = "") -> list[Text]:
    return [
        Text(tables.format_simulation_title(run, count_suffix), "title"),
        Text(tables.format_policy_names(run), "dim"),
        Text(),
    ]


def _render_rounds_histogram(run: Report, width: int) -> list[Text]:
    bins = tables.count_fights_by_round_bin(run)
    max_bar_width, max_count = min(40, width - 20), max(bins.values())
    return [Text(f"Rounds: {run['mean_rounds']:.1f} on average", "title")] + [
        Text.assemble(f"{label:>5} ", ("█" * -(-count * max_bar_width // max_count), "reach"), f" {count:,}")
        for label, count in bins.items()
    ]


def _render_ability_table(run: Report, width: int) -> list[Text]:
    abilities = tables.list_attempted_abilities(run)
    heading, *rows = _render_report_table(tables.build_ability_table(abilities), width)
    lines = [heading]
    for row, ability in zip(rows, abilities, strict=True):
        causes = tables.format_spoiled_intent_causes(ability)
        lines += [row, Text(f"  {causes}", "dim")] if causes else [row]
    return [*lines, Text()] if abilities else []


def _render_single_run_report(run: Report, width: int, *, show_commands: bool) -> list[Text]:
    lines = _render_heading(run)
    if not run["fights"]:
        return [*lines, Text(run["verdict"])]
    lines += [
        Text.assemble(
            (f"Won {run['win_rate']:.1%} ", "title"), _render_win_rate_bar(run, min(40, width - 14))
        ),
        Text(tables.format_win_loss_counts(run)),
        Text(run["verdict"], "loud"),
        Text(),
        *_render_win_rate_chart(tables.list_labeled_team_results(run), width, "Team"),
        Text(),
        *_render_rounds_histogram(run, width),
        Text(),
        *_render_report_table(tables.build_combatant_table(run), width),
        Text(),
        *_render_ability_table(run, width),
        *map(Text, tables.list_simulation_summary_lines(run)),
        Text(),
    ]
    for name, entry in run["seeds"].items():
        lines.append(Text(f"{name.capitalize()} fight: seed {entry['seed']}, {entry['result'].lower()}"))
        if show_commands:
            lines.append(Text(f"  {entry['command']}", "dim"))
    return lines


def _render_win_rate_chart(
    labeled_runs: Sequence[tuple[str, Report]], width: int, heading: str = ""
) -> list[Text]:
    heading_line, *lines = _render_report_table(tables.build_win_rate_table(labeled_runs, heading))
    bar_width = max(10, min(50, width - heading_line.cell_len - 3))
    return [Text.assemble(heading_line, (f"  0%{'100%':>{bar_width - 2}}", "dim"))] + [
        Text.assemble(line, "  ", _render_win_rate_bar(run, bar_width))
        for line, (_, run) in zip(lines, labeled_runs, strict=True)
    ]


def _render_comparison_report(report: Report, width: int) -> list[Text]:
    return [
        *_render_heading(report["a"], " each"),
        Text(f"A is as given. B has {', '.join(report['changes'])}."),
        *_render_win_rate_chart(tables.list_labeled_simulation_runs(report), width),
        Text(),
        *map(Text, tables.list_comparison_lines(report)),
        Text(report["difference"]["verdict"], "loud"),
    ]


def _render_sweep_report(report: Report, width: int) -> list[Text]:
    lines = [*_render_heading(report["points"][0], " each"), Text(report["key"], "title")]
    lines += _render_win_rate_chart(tables.list_labeled_simulation_runs(report), width)
    if nearest := report.get("nearest"):
        lines += [Text(), Text(tables.format_value_search_result(report), "loud")]
        lines += _render_win_rate_chart(tables.list_labeled_team_results(nearest), width, "Team")
    return lines


def _render_win_rate_grid(report: Report, width: int) -> list[Text]:
    """Render a matrix of win rates and mean rounds, in as many blocks of columns as `width` requires."""
    rows = tables.group_sweep_points_by_row(report)
    column_labels = [str(point["values"][1]) for point in next(iter(rows.values()))]
    label_width, cell_width = (
        max(map(cell_len, rows)),
        2 + max(len("100% 30.0"), *map(cell_len, column_labels)),
    )
    lines = [
        *_render_heading(report["points"][0], " each"),
        Text(f"Rows: {report['keys'][0]}", "title"),
        Text(f"Columns: {report['keys'][1]}", "title"),
        Text("Each cell has the win rate and the mean rounds.", "dim"),
    ]
    for columns in batched(
        range(len(column_labels)), max(1, (width - label_width) // cell_width), strict=False
    ):
        heading = "".join(f"{column_labels[column]:>{cell_width}}" for column in columns)
        lines += [Text(), Text(" " * label_width + heading, "dim")]
        for label, points in rows.items():
            line = Text(set_cell_size(label, label_width))
            for point in (points[column] for column in columns):
                line.append(f"{point['win_rate']:>{cell_width - 5}.0%}", _get_difficulty_style_role(point))
                line.append(f"{point['mean_rounds']:>5.1f}", "dim")
            lines.append(line)
    return lines


def _render_ladder_report(report: Report, width: int) -> list[Text]:
    return [
        Text(tables.format_simulation_title(report["policies"][0], " each"), "title"),
        Text(f"Each policy plays the {report['role']}, on the same seeds", "dim"),
        Text(),
        *_render_win_rate_chart(tables.list_labeled_simulation_runs(report), width, "Policy"),
        Text(),
        *map(Text, tables.list_policy_ladder_lines(report)),
    ]


def _render_tuning_report(report: Report, width: int) -> list[Text]:
    before, after = report["before"], report["after"]
    lines = [
        Text(tables.format_tuning_title(report), "title"),
        Text(
            f"{tables.format_policy_names(before)}; "
            f"{report['total_fights']:,} fights from seed {report['seed']}",
            "dim",
        ),
        Text(),
        Text(report["verdict"], "loud"),
        *(Text(f"  {line}") for line in tables.list_tuning_change_lines(report)),
        Text(),
        *_render_win_rate_chart(tables.list_labeled_simulation_runs(report), width),
        *(_render_win_rate_chart(tables.list_labeled_team_results(after), width, "Team") if after else ()),
        Text(),
        Text(f"Before: {before['verdict']}"),
        *([Text(f"After: {after['verdict']}")] if after and report["changes"] else ()),
    ]
    if report["levers"]:
        lines += [Text(), *_render_report_table(tables.build_tuning_lever_table(report), width)]
    return lines


def render_experiment_report(report: Report, width: int, *, show_commands: bool = True) -> list[Text]:
    renderers = {
        "comparison": _render_comparison_report,
        "sweep": _render_sweep_report,
        "grid": _render_win_rate_grid,
        "ladder": _render_ladder_report,
        "tuning": _render_tuning_report,
    }
    render = renderers.get(tables.get_report_kind(report))
    lines = (
        render(report, width)
        if render
        else _render_single_run_report(report, width, show_commands=show_commands)
    )
    if notes := report.get("notes"):
        lines += [Text(), *(Text(note, "bad") for note in notes)]
    if report.get("overrides"):
        lines += [Text(), *map(Text, report["patch"].splitlines())]
    return lines
