"""Experiment reports as one HTML file with inline styles and charts, no script and no external resource."""

from importlib.resources import files
from pathlib import Path
from zlib import crc32

lazy import jinja2

from ai.playtest.report import Report, classify_difficulty
from saves.files import convert_os_errors, write_user_file
from tui.lab import report_tables

REPORTS_DIRECTORY = "reports"


def format_report_html(report: Report) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}%"
    environment.filters["difficulty"] = classify_difficulty
    template = environment.from_string((files("tui.lab") / "templates" / "report.html").read_text("utf-8"))
    html: str = template.render(
        report=report, kind=report_tables.get_report_kind(report), tables=report_tables
    )
    return html + "\n"


def save_report_files(report: Report, data_directory: Path) -> list[Path]:
    """Write the page, and a tuning's patch, under a name with a hash of the page. Return their paths."""
    html = format_report_html(report)
    path = (
        data_directory
        / REPORTS_DIRECTORY
        / f"{report_tables.get_report_kind(report)}-{crc32(html.encode()):08x}.html"
    )
    texts = {path: html} | ({path.with_suffix(".toml"): report["patch"]} if report.get("overrides") else {})
    with convert_os_errors("the report could not be saved"):
        for text_path, text in texts.items():
            write_user_file(text_path, text)
    return list(texts)
