"""The shape of every class in a save or replay. A class is identified by its tag or key path."""

import json
from types import UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from attrs import NOTHING, Factory, fields, has, resolve_types

from engine.campaign.content import CampaignContent
from engine.campaign.state import JournalEntry
from engine.dice.amount import Amount
from engine.model.events import Event
from engine.model.replay_frames import Caption
from engine.registry import RULESETS
from engine.runner import Snapshot
from engine.serialization.converter import converter, get_stored_key
from engine.serialization.tagged import Tagged
from saves.campaigns import CampaignProgress
from saves.format import ControllerAssignment, SaveSummary, SessionState
from saves.replays import ReplayHeader


def format_field_default(field):
    """Campaign content is saved without default values, so the defaults are part of the format."""
    if field.default is NOTHING:
        return ""
    value = field.default.factory() if isinstance(field.default, Factory) else field.default
    return f" = {json.dumps(converter.unstructure(value))}"


def is_stored(field):
    annotations = getattr(field.type, "__metadata__", ())
    return field.init and not any(getattr(annotation, "omit", False) for annotation in annotations)


class _ShapeBuilder:
    def __init__(self):
        self.shape, self._paths_by_type = {}, {}

    def describe_type(self, field_type, path):
        """Return the text for `field_type`. An untagged class is recorded under the first `path` to it."""
        origin, arguments = get_origin(field_type), get_args(field_type)
        if origin is Annotated:
            return self.describe_type(arguments[0], path)
        if origin is Literal:
            return "|".join(sorted(map(repr, arguments)))
        if origin:
            texts = [self.describe_type(argument, path) for argument in arguments if argument is not ...]
            if origin in (Union, UnionType):
                return "|".join(sorted(texts))
            return f"{origin.__name__}[{', '.join(texts)}]"
        if field_type is Amount or not has(field_type):
            return field_type.__name__
        if issubclass(field_type, Tagged):
            return "tagged"
        if field_type not in self._paths_by_type:
            self._paths_by_type[field_type] = path
            self.record_class(field_type, path)
        return f"<{self._paths_by_type[field_type]}>"

    def record_class(self, saved_class, path):
        stored_fields = {
            get_stored_key(field): field for field in fields(resolve_types(saved_class)) if is_stored(field)
        }
        self.shape[path] = {
            key: self.describe_type(field.type, f"{path}.{key}") + format_field_default(field)
            for key, field in stored_fields.items()
        }


def build_save_shape():
    builder = _ShapeBuilder()
    root_classes = {
        "summary": SaveSummary,
        "now": Snapshot,
        "seating": ControllerAssignment,
        "sitting": SessionState,
        "progress": CampaignProgress,
        "book": CampaignContent,
        "journal": JournalEntry,
        **{f"numbers.{ruleset.id}": ruleset.config_type for ruleset in RULESETS.values()},
        "replay": ReplayHeader,
        "caption": Caption,
    }
    for path, root_class in root_classes.items():
        builder.describe_type(root_class, path)
    # Events come last, so that a class that both saves and events hold is recorded under its save path.
    tagged_classes = sorted(
        Tagged.classes_by_tag.items(), key=lambda item: (issubclass(item[1], Event), item[0])
    )
    for tag, tagged_class in tagged_classes:
        if tagged_class.__module__.startswith("engine."):
            builder.record_class(tagged_class, f"tag {tag}")
    return dict(sorted(builder.shape.items()))
