"""Selects the modules to compile. Every other module stays interpreted."""

from pathlib import Path

INCLUDED_PATTERNS = (
    "ai/policy_dispatcher.py",
    "ai/ideas.py",
    "ai/playtest/autoplay.py",
    "ai/policies/rollouts.py",
    "ai/policies/search.py",
    "ai/ranking/*.py",
    "ai/tactics/**/*.py",
    "engine/d6/*.py",
    "engine/dice/*.py",
    "engine/flow.py",
    "engine/grid/*.py",
    "engine/model/*.py",
    "engine/roc/*.py",
    "engine/runner.py",
    "engine/serialization/tagged.py",
    "engine/systems/*.py",
)
# File names of menus, text and set-up code, which no automated action executes.
EXCLUDED_PATTERNS = (
    "__init__.py",
    "*menu*.py",
    "answer_options.py",
    "campaign_rules.py",
    "character_creation.py",
    "character_sheets.py",
    "choice_explanations.py",
    "danger_forecast.py",
    "defense_follow_ups.py",
    "encounter_scaling.py",
    "hero_concepts.py",
    "presenter.py",
    "replay_frames.py",
    "ruleset_registration.py",
    "status_panel.py",
)


def list_compiled_paths(root: Path) -> list[Path]:
    """Return the source paths of the compiled modules, relative to `root`."""
    paths = {path.relative_to(root) for pattern in INCLUDED_PATTERNS for path in root.glob(pattern)}
    return sorted(path for path in paths if not any(map(path.match, EXCLUDED_PATTERNS)))


def get_module_name(path: Path) -> str:
    return ".".join(path.with_suffix("").parts)
