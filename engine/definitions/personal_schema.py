"""The schema of personal arcs and story lines, which play in every campaign. See docs/stories.md."""

from typing import Literal

from attrs import Factory, evolve, frozen

from engine.definitions.story_schema import DONE_NODE_ID, Aside, Requirements, Scene, StoryFight, StoryResult
from engine.serialization.converter import Id
from engine.setup.character_spec import Drive

DeedKind = Literal[
    "boss", "rescue", "last-standing", "part", "spree", "long-shot", "heavy-hit", "support", "last-blow",
    "fell", "scar", "heirloom", "service",
]  # fmt: skip
LineOccasion = Literal[
    "introduction", "camp", "road", "highlight", "last-words", "memorial", "arrival",
    "epilogue-deed", "epilogue-scar", "epilogue-bond", "epilogue-desire", "epilogue-future",
    "epilogue-fallen", "epilogue-newcomer",
]  # fmt: skip


@frozen
class StoryLine:
    """Interchangeable `texts` for `occasion`, about an actor and a partner who meet every condition.

    `needs` applies to the actor. `deed` is a kind of deed that the actor has done, and `won` whether the
    finale was won.
    """

    occasion: LineOccasion
    texts: tuple[str, ...]
    needs: Requirements = Requirements()
    partner_temperaments: tuple[Id, ...] = ()
    min_bond: int = 0
    max_bond: int | None = None
    deed: DeedKind | None = None
    won: bool | None = None


@frozen
class Arc:
    """One hero's story, for a hero with `drive` or, if that is None, for any hero.

    `chapters` are the ids of the scenes at which its parts start. Scene and fight ids are local to the arc.
    The first of `epilogues` whose needs the hero meets ends a finished arc, and `unfinished` any other.
    """

    name: str
    chapters: tuple[Id, ...]
    scenes: dict[Id, Scene]
    drive: Drive | None = None
    fights: dict[Id, StoryFight] = Factory(dict)
    epilogues: tuple[Aside, ...] = ()
    unfinished: str = ""


def qualify_node_id(arc_id: str, node_id: str) -> str:
    """Return the campaign-wide id of the node `node_id` of the arc `arc_id`."""
    return node_id if node_id in ("", DONE_NODE_ID) else f"{arc_id}/{node_id}"


def qualify_arc_node_ids(arc_id: str, arc: Arc) -> Arc:
    """Return `arc` with `qualify_node_id` applied to every node id and to every reference to one."""

    def qualify_result(result: StoryResult) -> StoryResult:
        if not (result.go or result.branches):
            return result
        branches = tuple(evolve(branch, go=qualify_node_id(arc_id, branch.go)) for branch in result.branches)
        return evolve(result, go=qualify_node_id(arc_id, result.go), branches=branches)

    def qualify_scene(scene: Scene) -> Scene:
        approaches = tuple(
            evolve(
                approach,
                success=qualify_result(approach.success),
                failure=approach.failure and qualify_result(approach.failure),
                who="actor" if approach.who == "best" else approach.who,
            )
            for approach in scene.approaches
        )
        return evolve(scene, approaches=approaches, go=qualify_node_id(arc_id, scene.go))

    def qualify_fight(fight: StoryFight) -> StoryFight:
        victory, defeat = map(qualify_result, fight.results)
        return evolve(fight, victory=victory, defeat=defeat, go=qualify_node_id(arc_id, fight.go))

    return evolve(
        arc,
        chapters=tuple(qualify_node_id(arc_id, node_id) for node_id in arc.chapters),
        scenes={qualify_node_id(arc_id, name): qualify_scene(scene) for name, scene in arc.scenes.items()},
        fights={qualify_node_id(arc_id, name): qualify_fight(fight) for name, fight in arc.fights.items()},
    )
