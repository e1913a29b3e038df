"""Validation of personal arcs and story lines."""

from collections.abc import Iterable

from content.validation.story import (
    KnownFlags,
    KnownIds,
    StoryErrors,
    StoryValidator,
    validate_no_placeholders,
    validate_requirements,
)
from engine.campaign.presentation.templates import (
    DEED_ATTRIBUTES,
    PLACEHOLDER_ATTRIBUTES,
    iter_placeholder_errors,
)
from engine.definitions.personal_schema import Arc, StoryLine
from engine.definitions.story_schema import DONE_NODE_ID, Act
from engine.serialization.converter import format_unknown_name

# The occasions whose subject has deeds that a line can mention.
DEED_OCCASIONS = ("camp", "road", "highlight", "arrival", "epilogue-deed", "epilogue-scar", "epilogue-fallen")


def validate_arc(key: str, arc: Arc, known_ids: KnownIds) -> StoryErrors:
    validator = StoryValidator({"": Act(arc.name, scenes=arc.scenes, fights=arc.fights)}, known_ids)
    for table, node_ids in (("scenes", arc.scenes), ("fights", arc.fights)):
        for node_id in node_ids:
            node_key = f"{key}.{table}.{node_id}"
            if node_id == DONE_NODE_ID or validator.keys_by_node_id.setdefault(node_id, node_key) != node_key:
                yield node_key, f"the id {node_id!r} is already taken: choose another"
    yield from validate_no_placeholders(key, name=arc.name)
    unknown_ids = [scene_id for scene_id in arc.chapters if scene_id not in arc.scenes]
    for scene_id in unknown_ids:
        yield f"{key}.chapters", format_unknown_name("scene", scene_id, arc.scenes)
    for scene_id, scene in arc.scenes.items():
        if scene.unlock:
            yield f"{key}.scenes.{scene_id}.unlock", "an arc's scenes are reached from `chapters`: remove it"
    for fight_id, fight in arc.fights.items():
        if fight.finale:
            yield f"{key}.fights.{fight_id}.finale", "an arc's fight cannot end the campaign: remove it"
    yield from validator.iter_story_node_errors()
    if not unknown_ids:
        yield from validator.iter_unreachable_and_loop_errors(arc.chapters, start_description="in `chapters`")
    yield from ((f"{key}.unfinished", message) for message in iter_placeholder_errors(arc.unfinished))
    for index, epilogue in enumerate(arc.epilogues):
        epilogue_key = f"{key}.epilogues[{index}]"
        yield from ((f"{epilogue_key}.text", message) for message in iter_placeholder_errors(epilogue.text))
        yield from validate_requirements(f"{epilogue_key}.needs", epilogue.needs, known_ids, validator.flags)


def validate_story_line(
    key: str, line: StoryLine, known_ids: KnownIds, flag_owners: Iterable[Act | Arc]
) -> StoryErrors:
    """`flag_owners` are the acts and arcs whose flags `line.needs` may test."""
    flags = KnownFlags.collect_flags_from_story_nodes(
        node for owner in flag_owners for node in (owner.scenes | owner.fights).values()
    )
    yield from validate_requirements(f"{key}.needs", line.needs, known_ids, flags)
    placeholders = {**PLACEHOLDER_ATTRIBUTES, **({"deed": DEED_ATTRIBUTES} if line.deed else {})}
    for index, text in enumerate(line.texts):
        if "{deed" in text and not line.deed:
            yield f"{key}.texts[{index}]", "{deed} needs the line's `deed`: add it"
        else:
            yield from (
                (f"{key}.texts[{index}]", error) for error in iter_placeholder_errors(text, placeholders)
            )
    if line.deed and line.occasion not in DEED_OCCASIONS:
        yield f"{key}.deed", f"only these occasions have deeds: {', '.join(DEED_OCCASIONS)}"
    if line.max_bond is not None and line.max_bond < line.min_bond:
        yield f"{key}.max_bond", f"it is less than `min_bond`, {line.min_bond}: raise it"
