"""Run-time support for lowered modules. The build installs this file as the module `remnant_runtime`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, overload

import attrs

# The declared result of `sum` for floats is `float | Literal[0]`, which mypyc can unbox as an integer.
if TYPE_CHECKING:

    @overload
    def sum_numbers(values: Iterable[int], start: int = 0) -> int: ...
    @overload
    def sum_numbers(values: Iterable[float], start: float = 0) -> float: ...
    def sum_numbers(values: Iterable[float], start: float = 0) -> float: ...
else:
    sum_numbers = sum


def evolve[T](instance: T, /, **changes: Any) -> T:
    """`attrs.evolve`, with a signature that mypy accepts for a lowered class."""
    return attrs.evolve(instance, **changes)  # type: ignore[misc]


def _format_instance_repr(instance: Any) -> str:
    values = (
        f"{field.name}={getattr(instance, field.name, attrs.NOTHING)!r}"
        for field in instance.__attrs_attrs__
        if field.repr
    )
    return f"{type(instance).__qualname__}({', '.join(values)})"


def _omit_cached_hash(get_state: Callable[[Any], dict[str, Any]]) -> Callable[[Any], dict[str, Any]]:
    """String hashes differ between processes, so a pickle must not contain a cached one."""
    return lambda instance: get_state(instance) | {"_cached_hash": 0}


def attach_attrs_metadata(cls: Any, module_globals: dict[str, Any], source: str, *, kw_only: bool) -> None:
    """Make the native `cls` an attrs class for `fields`, `evolve`, cattrs and interpreted subclasses.

    `source` defines the class `Declaration(*bases)`, whose body is the original field declarations of `cls`.
    """
    namespace: dict[str, Any] = {"bases": [base for base in cls.__bases__ if base is not Generic]}
    exec(source, module_globals, namespace)
    declaration = namespace["Declaration"]
    attrs.define(declaration, kw_only=kw_only, slots=False, init=False, eq=False, repr=False)
    for name in ("__attrs_attrs__", "__attrs_props__", "__match_args__", "__annotate__"):
        setattr(cls, name, getattr(declaration, name))
    cls.__repr__, cls.__replace__ = _format_instance_repr, evolve
    if hasattr(cls, "_cached_hash"):
        cls.__getstate__ = _omit_cached_hash(cls.__getstate__)
    if hasattr(cls, "__attrs_init_subclass__") and "__attrs_init_subclass__" not in vars(cls):
        cls.__attrs_init_subclass__()
