"""Conversion of distances to metres."""

import pytest

from tui.session.distance_units import ProtectedNames, convert_to_metres


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Move 30 ft", "Move 10 m"),
        ("120 feet", "40 m"),
        ("5-ft squares", "1.5-m squares"),
        ("1 ft more", "0.3 m more"),
        ("7.5 ft", "2.5 m"),
        ("3,000 ft", "1,000 m"),
        ("difficulty 10, 15 or 20 for 5, 10 or 15 ft", "difficulty 10, 15 or 20 for 1.5, 3.5 or 5 m"),
        ("stands 5 to 15 ft high", "stands 1.5 to 5 m high"),
        ("+2 to hit, 1d6+1, 60 ft", "+2 to hit, 1d6+1, 20 m"),
        ("Beowolf 2, 15 ft", "Beowolf 2, 5 m"),
        ("Exported to /maps/30 ft/10 ft.md", "Exported to /maps/30 ft/10 ft.md"),
        ("3 footnotes", "3 footnotes"),
    ],
)
def test_convert_to_metres(text, expected):
    assert convert_to_metres(text) == expected


def test_a_distance_within_a_protected_name_is_unchanged():
    names = ProtectedNames()
    names.add_protected_names("Ash", "10 ft Pole")
    assert names == {"10 ft Pole"}
    assert convert_to_metres("10 ft Pole reaches 10 ft", names) == "10 ft Pole reaches 3.5 m"
