"""The base class of values that are stored with a tag."""

from typing import ClassVar


class Tagged:
    """A value that is stored with an explicit tag, so that its class can be renamed or moved."""

    __slots__ = ()
    tag: ClassVar[str]
    classes_by_tag: ClassVar[dict[str, type[Tagged]]] = {}

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        if "tag" in vars(cls) and Tagged.classes_by_tag.setdefault(cls.tag, cls) is not cls:
            raise TypeError(f"two classes are tagged {cls.tag!r}")
