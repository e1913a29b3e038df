"""Looks up built-in and plug-in policies by name."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
lazy from importlib.metadata import entry_points

from ai.policies.baselines import BrawlerPolicy, IdlePolicy, RandomPolicy, TacticianPolicy
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.plugin_files import format_plugin_exception, import_policy_file
from ai.policies.protocol import PolicyFactory
from ai.policies.veteran import VeteranPolicy
from engine.serialization.converter import format_unknown_name

HINT_POLICY = "veteran"
ENTRY_POINT_GROUP = "remnant.policies"
BUILTIN_POLICIES: dict[str, PolicyFactory] = {
    "idle": IdlePolicy,
    "random": RandomPolicy,
    "brawler": BrawlerPolicy,
    DEFAULT_POLICY: TacticianPolicy,
    HINT_POLICY: VeteranPolicy,
}


class PolicyError(Exception):
    """A policy failed to load, raised an exception or answered illegally. The message names it."""


class UnknownPolicyError(PolicyError):
    pass


def list_installed_policies() -> list[str]:
    """Return the names of entry point policies without importing them."""
    return sorted(entry_points(group=ENTRY_POINT_GROUP).names - BUILTIN_POLICIES.keys())


def load_policy(name: str) -> PolicyFactory:
    """Resolve `name`: a built-in name, an entry point name, `PATH.py:Class` or `module:Class`.

    This imports code, so `name` must come from the user in this run, never from a file.
    """
    if name in BUILTIN_POLICIES:
        return BUILTIN_POLICIES[name]
    matches = entry_points(group=ENTRY_POINT_GROUP, name=name)
    if not matches and _is_python_file(name):
        raise UnknownPolicyError(f"the policy {name!r} names no class: write it like {name}:Class")
    if not matches and ":" not in name:
        raise UnknownPolicyError(
            format_unknown_name("policy", name, [*BUILTIN_POLICIES, *list_installed_policies()])
        )
    source, _, class_name = (part.strip() for part in name.rpartition(":"))
    try:
        if matches:
            factory: PolicyFactory = next(iter(matches)).load()
            return factory
        module = import_policy_file(Path(source)) if _is_python_file(source) else import_module(source)
    except (Exception, SystemExit) as error:
        is_source_missing = isinstance(error, ModuleNotFoundError) and error.name == source
        hint = " (give a file as PATH.py:Class)" if is_source_missing else ""
        raise PolicyError(
            f"cannot load the policy {name!r}: {format_plugin_exception(error)}{hint}"
        ) from error
    return _get_policy_class(module, class_name, name)


def _is_python_file(source: str) -> bool:
    return source.lower().endswith(".py")


def _get_policy_class(module: ModuleType, class_name: str, policy_name: str) -> PolicyFactory:
    members = vars(module)
    if callable(members.get(class_name)):
        factory: PolicyFactory = members[class_name]
        return factory
    class_names = [
        name for name, member in members.items() if isinstance(member, type) and hasattr(member, "choose")
    ]
    hint = f"it has {', '.join(class_names)}" if class_names else "give your own file as PATH.py:Class"
    location = members.get("__file__", module.__name__)
    raise PolicyError(
        f"cannot load the policy {policy_name!r}: {location} has no class {class_name!r}; {hint}"
    )


def load_plugin_policies(*names: str) -> dict[str, PolicyFactory]:
    """Load each of `names` that is not built in. The restriction of `load_policy` applies."""
    return {name: load_policy(name) for name in names if name not in BUILTIN_POLICIES}
