"""Story text placeholders. They are filled in one pass, so braces in players' text are not expanded."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping

from attrs import Factory, frozen

from engine.serialization.converter import format_unknown_name

HERO_PLACEHOLDERS = ("hero", "actor", "partner", "leader", "second", "third", "fourth")
PRONOUN_FORMS = ("they", "them", "their", "theirs", "themself")
HERO_ATTRIBUTES = (
    "weapon", "melee", "ranged", "semblance", "desire", "backstory", "colour", "emblem", "trait",
)  # fmt: skip
DEED_ATTRIBUTES = ("fight", "foe", "amount", "teammate", "detail")
# The attributes of each placeholder that works in any story text.
PLACEHOLDER_ATTRIBUTES: Mapping[str, Collection[str]] = frozendict(
    {
        **dict.fromkeys(HERO_PLACEHOLDERS, PRONOUN_FORMS + HERO_ATTRIBUTES),
        "past": (*PRONOUN_FORMS, "relation"),
        "team": (),
        "fallen": (),
    }
)
PRONOUN_SETS = frozendict(
    {
        "she": ("she", "her", "her", "hers", "herself"),
        "he": ("he", "him", "his", "his", "himself"),
        "they": PRONOUN_FORMS,
        "it": ("it", "it", "its", "its", "itself"),
    }
)
_PLACEHOLDER_PATTERN = re.compile(r"\{(\w+)(?:\.(\w+)|:([^{}/]*)/([^{}/]*))?\}")
_QUOTE_CHARACTERS = '"“”„«»'
_SENTENCE_ENDINGS = (".", "!", "?", "…", "。", "！", "？")


@frozen
class PlaceholderValue:
    """What one placeholder stands for. `attributes` has every attribute but the pronoun forms."""

    name: str
    pronouns: str = "they"
    attributes: Mapping[str, str] = Factory(dict)

    @property
    def pronoun_forms(self) -> tuple[str, ...]:
        """Five slash-separated forms as given, or else the `PRONOUN_SETS` entry for the first."""
        forms = tuple(form.strip() for form in self.pronouns.split("/"))
        return (
            forms if len(forms) == len(PRONOUN_FORMS) else PRONOUN_SETS.get(forms[0].lower(), PRONOUN_FORMS)
        )

    def get_placeholder_attribute(self, attribute: str) -> str:
        """Return the value of `attribute`, capitalized if `attribute` is."""
        key = attribute.lower()
        word = self.pronoun_forms[PRONOUN_FORMS.index(key)] if key in PRONOUN_FORMS else self.attributes[key]
        return word[:1].upper() + word[1:] if attribute[0].isupper() else word


def format_sentence(text: str) -> str:
    """Return `text` with an initial capital and final punctuation."""
    text = " ".join(text.split()).rstrip(",;: ")
    is_punctuated = text.rstrip(f"{_QUOTE_CHARACTERS}'’)").endswith(_SENTENCE_ENDINGS)
    return text[:1].upper() + text[1:] + ("" if is_punctuated or not text else ".")


def format_quotation(text: str) -> str:
    """Return `text`, in any grammatical form, as one sentence in double quotes."""
    text = text.strip()
    if len(text) > 2 and text[0] in f"{_QUOTE_CHARACTERS}'‘" and text[-1] in f"{_QUOTE_CHARACTERS}'’":
        text = text[1:-1]
    return '"' + format_sentence(re.sub(f"[{_QUOTE_CHARACTERS}]", "'", text)) + '"'


def fill_placeholders(text: str, get_value: Callable[[str], PlaceholderValue]) -> str:
    """Replace each placeholder in `text`, which has passed validation, with `get_value(name)`."""

    def replace_placeholder(match: re.Match[str]) -> str:
        name, attribute, singular, plural = match.groups()
        value = get_value(name)
        if singular is not None:
            return str(plural if value.pronoun_forms[0] == "they" else singular)
        if attribute and attribute.lower() == "desire" and text.count('"', 0, match.start()) % 2:
            return value.get_placeholder_attribute(attribute).replace('"', "'")  # a quotation inside speech
        return value.get_placeholder_attribute(attribute) if attribute else value.name

    return _PLACEHOLDER_PATTERN.sub(replace_placeholder, text)


def split_paragraphs(text: str) -> list[str]:
    """Split `text` at blank lines, collapsing all other whitespace to single spaces."""
    return [" ".join(words) for block in re.split(r"\n\s*\n", text) if (words := block.split())]


def _get_placeholder_error(match: re.Match[str], placeholders: Mapping[str, Collection[str]]) -> str | None:
    name, attribute, singular, _ = match.groups()
    if name not in placeholders:
        return format_unknown_name("placeholder", name, placeholders)
    attributes = placeholders[name]
    if not attributes and (attribute or singular is not None):
        return f"{match.group()} takes no suffix: write {{{name}}}"
    if attribute and attribute.lower() not in attributes:
        return format_unknown_name("part of a placeholder", attribute, attributes)
    return None


def iter_placeholder_errors(
    text: str, placeholders: Mapping[str, Collection[str]] = PLACEHOLDER_ATTRIBUTES
) -> Iterator[str]:
    """Yield the errors in `text`. `placeholders` maps each valid placeholder to its attributes."""
    if "{" not in text and "}" not in text:
        return
    for match in _PLACEHOLDER_PATTERN.finditer(text):
        if error_message := _get_placeholder_error(match, placeholders):
            yield error_message
    if stray_brace := re.search(r"[{}].{0,20}", _PLACEHOLDER_PATTERN.sub("", text)):
        yield f"{stray_brace.group()!r} is no placeholder: write {{hero}}, {{hero.their}} or {{hero:is/are}}"
