"""The lowering, with its output interpreted. `make test-compiled` tests the native code."""

import pickle
import shutil
import sys
from importlib import import_module
from itertools import count
from textwrap import dedent

import attrs
import pytest
from hatchling.builders.wheel import WheelBuilder

from engine.serialization.converter import converter
from scripts.compiled_build import runtime
from scripts.compiled_build.__main__ import update_compiled_overlay
from scripts.compiled_build.compiled_overlay import ROOT, build_compiled_overlay
from scripts.compiled_build.module_selection import INCLUDED_PATTERNS
from scripts.compiled_build.mypyc_lowering import lower_modules_for_mypyc
from scripts.compiled_build.source_module import BuildError
from scripts.compiled_build.value_classes import RUNTIME_MODULE

HEADER = """\
from functools import cached_property
from typing import Annotated, NamedTuple
from attrs import Factory, define, field, frozen
from cattrs import override
"""
MODULE_NUMBERS = count()


@pytest.fixture
def import_lowered(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copy(runtime.__file__, tmp_path / f"{RUNTIME_MODULE}.py")

    def lower_and_import(source):
        name = f"sample_{next(MODULE_NUMBERS)}"
        (tmp_path / f"{name}.py").write_text(HEADER + dedent(source))
        (tmp_path / f"{name}_lowered.py").write_text(lower_modules_for_mypyc([name])[name])
        sys.path_importer_cache.pop(str(tmp_path))
        return import_module(f"{name}_lowered")

    return lower_and_import


def test_lowered_class_keeps_inherited_fields_and_attrs_metadata(import_lowered):
    module = import_lowered("""
        from engine.model.events import Event
        @frozen
        class Sample(Event):
            is_sample = True
            size: Annotated[int, override(rename="n")] = 2
            items: dict[str, int] = field(factory=dict, eq=False)
        """)
    sample = module.Sample("rule", items={"a": 1})
    assert repr(sample) == "Sample(rule='rule', also=(), size=2, items={'a': 1})"
    assert module.Sample.is_sample is True
    assert sample == module.Sample("rule") != attrs.evolve(sample, size=3)
    assert hash(sample) == hash(module.Sample("rule"))
    assert module.Sample("rule").items is not module.Sample("rule").items
    assert converter.unstructure(sample, module.Sample)["n"] == 2


def test_validator_runs_and_cached_hash_is_not_pickled(import_lowered):
    module = import_lowered("""
        @frozen(cache_hash=True)
        class Sample:
            size: int = field()
            @size.validator
            def _validate_size(self, _: object, size: int) -> None:
                if size < 0:
                    raise ValueError("negative size")
        """)
    with pytest.raises(ValueError, match="negative size"):
        module.Sample(-1)
    sample = module.Sample(1)
    assert hash(sample) == sample._cached_hash
    assert pickle.loads(pickle.dumps(sample))._cached_hash == 0


def test_named_tuple_keeps_its_truth_value_order_and_unpacking(import_lowered):
    module = import_lowered("""
        class Pair(NamedTuple):
            first: int
            second: int = 0
            def __bool__(self) -> bool:
                return bool(self.first)
        FLATTENED = [*pair for pair in (Pair(1), Pair(2)._replace(second=3))]
        """)
    assert not isinstance(module.Pair(0), tuple)
    assert not module.Pair(0)
    assert max(module.Pair(1, 5), module.Pair(2)) == module.Pair(2, 0)
    assert module.FLATTENED == [1, 0, 2, 3]


@pytest.mark.parametrize(
    "source",
    [
        "@frozen(order=True)\nclass Sample:\n    size: int",
        "@frozen\nclass Sample:\n    size: int = field(converter=int)",
        "@frozen\nclass Sample:\n    items: list[int] | None = Factory(list)",
        "class Sample:\n    @cached_property\n    def size(self): return 1",
        "def get_fields(value): return vars(value)",
    ],
)
def test_unsupported_construct_is_reported_with_its_line(import_lowered, source):
    with pytest.raises(BuildError, match=r"sample_\d+\.py:[5-7]: the compiled build does not support"):
        import_lowered(source)


@pytest.mark.parametrize("pattern", INCLUDED_PATTERNS)
def test_included_pattern_matches_a_module(pattern):
    assert any(ROOT.glob(pattern))


def test_missing_compiler_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(BuildError, match="C compiler 'no-such-compiler'"):
        build_compiled_overlay(tmp_path, "0")


def test_unrelated_directory_is_not_overwritten(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(BuildError, match="neither empty nor a compiled copy"):
        update_compiled_overlay(tmp_path, "0")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(("value", "message"), [("1", "cannot be editable"), ("yes", "set it to 1 or 0")])
def test_build_hook_rejects_an_editable_or_ambiguous_request(tmp_path, monkeypatch, value, message):
    monkeypatch.setenv("REMNANT_COMPILE", value)
    with pytest.raises(ValueError, match=message):
        list(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["editable"]))
