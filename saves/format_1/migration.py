"""The migration from save format 1 to 2."""

import json

from saves.format_1.schema_traversal import ClassShape, JsonObject, transform_saved_game_data


def _fill_missing_field_defaults(instance: JsonObject, fields: ClassShape) -> JsonObject:
    return instance | {
        name: json.loads(field.default_json)
        for name, field in fields.items()
        if field.default_json and name not in instance
    }


def _flag_indented_log_lines(fight: JsonObject) -> JsonObject:
    """Format 1 marked a consequence in the log only by indenting its text."""
    log = [line | {"is_consequence": line["text"].startswith(" ")} for line in fight["sitting"]["log"]]
    return fight | {"sitting": fight["sitting"] | {"log": log}}


def migrate_to_format_2(document: JsonObject) -> JsonObject:
    """A `book` omits fields at their defaults, so format 1's defaults are written out."""
    game = document["game"]
    if "book" in game:
        game = game | transform_saved_game_data({"book": game["book"]}, _fill_missing_field_defaults)
    if "sitting" in game:
        game = _flag_indented_log_lines(game)
    elif game.get("fight"):
        game = game | {"fight": _flag_indented_log_lines(game["fight"])}
    act, _, location = document["summary"]["place"].rpartition(" · ")  # format 1 stored them as one string
    return document | {"summary": document["summary"] | {"act": act, "place": location}, "game": game}
