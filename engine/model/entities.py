"""Entity ids, and the faction that is the player's."""

EntityId = int  # a plain alias: the converter and the field validator compare field types with `int`

PLAYER_FACTION = 0
HERO_ID: EntityId = 0  # the first member of the party
