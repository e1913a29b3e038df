"""What a character sheet says about a hero, in terms that every ruleset can build a sheet from."""

from collections.abc import Collection
from typing import Literal, get_args

from attrs import frozen

from engine.model.weapons import WeaponForm
from engine.serialization.converter import Id

Aptitude = Literal["power", "agility", "wits", "presence"]
APTITUDES: tuple[Aptitude, ...] = get_args(Aptitude)
# The names that the rulesets have for one element.
EQUIVALENT_ELEMENTS = (("electricity", "lightning"), ("gravity", "force"), ("hard-light", "light"))


@frozen
class HeroConcept:
    """`aptitudes` are in descending order, `form` is the preferred form, and `dust` lists elements."""

    aptitudes: tuple[Aptitude, ...]
    form: WeaponForm
    dust: tuple[Id, ...] = ()

    def get_aptitude_weight(self, aptitude: Aptitude) -> float:
        """Return 1 for the first of `aptitudes`, down to 0 for the fourth or one that is not listed."""
        return 1 - self.aptitudes.index(aptitude) / 3 if aptitude in self.aptitudes else 0

    def list_dust_kinds(self, dust_kinds: Collection[str]) -> list[str]:
        """Return those of `dust` that are among a ruleset's `dust_kinds`, under that ruleset's names."""
        kinds = (resolve_dust_element(element, dust_kinds) for element in self.dust)
        return list(dict.fromkeys(filter(None, kinds)))

    def format_summary(self) -> str:
        dust_text = f"{', '.join(self.dust)} Dust" if self.dust else "no Dust"
        return f"{' then '.join(self.aptitudes[:2])}; {self.form}; {dust_text}"


def resolve_dust_element(element: str, dust_kinds: Collection[str]) -> str | None:
    """Return the one of a ruleset's `dust_kinds` that `element` names, or None."""
    element = element.strip().lower()
    equivalents = next((names for names in EQUIVALENT_ELEMENTS if element in names), ())
    return next((name for name in (element, *equivalents) if name in dust_kinds), None)
