"""Invariants of every fight state."""

from engine.grid.bitboard import contains_square


def check_invariants(fight):
    assert (fight.question is None) == (fight.outcome is not None)
    occupied = 0
    for entity_id, square in fight.at.items():
        if entity_id in fight.parts:
            assert square == fight.at[fight.get_body_entity_id(entity_id)]
            continue
        footprint = fight.get_footprint(entity_id)
        assert not footprint & occupied, "two entities share a square"
        assert not footprint & ~fight.terrain.non_walls, "a footprint overlaps a wall or the map's edge"
        occupied |= footprint
        assert contains_square(fight.get_terrain(entity_id).standing, square), (
            f"{fight.get_name(entity_id)} is not on the floor"
        )
    rebuilt = fight.clone_state()
    rebuilt.rebuild_entity_indexes()
    assert (fight.occupied, fight.vacant) == (rebuilt.occupied, rebuilt.vacant)
    assert all(
        fight.get_enemy_squares(entity_id) == rebuilt.get_enemy_squares(entity_id) for entity_id in fight.at
    )
    assert (fight.get_allies(0), fight.get_enemies_and_their_parts(0)) == (
        rebuilt.get_allies(0),
        rebuilt.get_enemies_and_their_parts(0),
    )
    for entity_id, limits in fight.limits.items():
        assert 0 <= fight.aura[entity_id] <= limits.aura
        assert 0 <= fight.health[entity_id] <= limits.health
        is_fighter = fight.is_active(entity_id) and entity_id not in fight.parts
        assert (entity_id in fight.get_allies(entity_id)) == is_fighter
        assert not (fight.is_active(entity_id) and limits.health and not fight.health[entity_id])
    assert all(map(fight.is_active, fight.intents))
    assert not fight.question or all(map(fight.is_active, fight.question.actors))
