"""Consistency checks on the parts of a foe."""

from content.schema import FoeEntry
from engine.definitions.ruleset_definition import ContentErrors

# The traits that concern turns or movement, which a part does not have.
_BODY_TRAITS = ("flying", "burrowing", "pack", "steady", "relentless", "frenzied")


def validate_foe_parts(key: str, foe: FoeEntry) -> ContentErrors:
    earlier_names: list[str] = []
    for index, part in enumerate(foe.parts):
        part_key = f"{key}.parts[{index}]"
        if not part.name.strip() or part.name in earlier_names:
            yield f"{part_key}.name", "each part needs a name of its own"
        if part.behind and part.behind not in earlier_names:
            yield f"{part_key}.behind", f"no earlier part is named {part.behind!r}: list that part first"
        if part.phase > len(foe.phases):
            yield f"{part_key}.phase", f"it has {len(foe.phases)} phases, so this never comes: lower it"
        if part.square > foe.size**2:
            yield f"{part_key}.square", f"a foe of size {foe.size} has {foe.size**2} squares: lower it"
        for trait in part.traits:
            if trait in _BODY_TRAITS:
                yield f"{part_key}.traits", f"only a whole foe can be {trait}: move it to the foe's `traits`"
        earlier_names.append(part.name)
