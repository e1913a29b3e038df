import pytest

from engine.model.actions import Action
from engine.model.state import FightState
from engine.serialization.converter import converter
from engine.systems.common_actions import EndTurnAction


def test_parameterized_action_type_round_trips_with_its_tag():
    data = converter.unstructure(EndTurnAction(actor=2), Action[FightState])
    assert data == {"type": "end-turn", "actor": 2}
    assert converter.structure(data, Action[FightState]) == EndTurnAction(actor=2)


@pytest.mark.parametrize("tag", ["unknown-tag", "end-turn"])
def test_unsupported_tag_error_names_the_tag_but_no_class(tag):
    with pytest.raises(ValueError, match=f"^'type' is '{tag}', which this version does not support here$"):
        converter.structure({"type": tag}, FightState)


def test_an_integer_in_a_float_field_becomes_a_float():
    assert repr(converter.structure(1, float)) == "1.0"


@pytest.mark.parametrize("value", [True, "1", 10**400], ids=["bool", "text", "overflow"])
def test_a_float_field_rejects_any_other_value(value):
    with pytest.raises(ValueError, match="number"):
        converter.structure(value, float)
