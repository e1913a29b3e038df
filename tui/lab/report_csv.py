"""Experiment reports as CSV."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from ai.playtest.report import Report
from tui.lab.report_tables import get_report_kind, list_labeled_simulation_runs

FORMULA_PREFIXES = ("=", "+", "-", "@")
# The lists whose entries get columns of their own, and the keys that identify an entry.
IDENTIFYING_KEYS = frozendict(
    combatants=("side", "name"), teams=("name",), abilities=("side", "user", "name")
)
TUNING_SUMMARY_KEYS = ("target", "status", "overrides", "notes")


def _flatten_to_csv_columns(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if key.endswith("_ci") and isinstance(value, list):
        yield from zip((f"{key}.low", f"{key}.high"), value, strict=True)
    elif isinstance(value, list) and (names := IDENTIFYING_KEYS.get(key.rpartition(".")[2])):
        for entry in value:
            columns = {name: cell for name, cell in entry.items() if name not in names}
            yield from _flatten_to_csv_columns(columns, ".".join([key, *(entry[name] for name in names)]))
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _flatten_to_csv_columns(item, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list):
        items = (": ".join(entry.values()) if isinstance(entry, dict) else entry for entry in value)
        yield from _flatten_to_csv_columns("; ".join(items), key)
    else:
        yield key, f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_PREFIXES) else value


def _list_csv_rows(report: Report) -> list[Report]:
    match get_report_kind(report):
        case "sweep" | "grid":
            shared = {name: value for name, value in report.items() if name not in ("points", "keys")}
            return [
                point | {"values": dict(zip(report["keys"], point["values"], strict=True))} | shared
                for point in report["points"]
            ]
        case "comparison":
            difference = {name: report[name] for name in ("changes", "difference", "notes")}
            return [{"setup": "A", **report["a"]}, {"setup": "B", **report["b"], **difference}]
        case "ladder":
            return [entry | {"difference": entry["difference"] or {}} for entry in report["policies"]]
        case "tuning":
            summary = {name: report[name] for name in TUNING_SUMMARY_KEYS}
            return [{"setup": label, **run, **summary} for label, run in list_labeled_simulation_runs(report)]
        case "run":
            return [report]


def format_report_csv(report: Report) -> str:
    """Return one RFC 4180 row for each simulated config, with nested keys as dotted column names."""
    rows, buffer = [dict(_flatten_to_csv_columns(run)) for run in _list_csv_rows(report)], io.StringIO()
    writer = csv.DictWriter(buffer, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue()
