"""Garbage collector settings that shorten start-up and key latency."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Allocations between collections. At Python's default, collections take a tenth of the CPU time.
GC_THRESHOLD = 20_000
# The thresholds once start-up's objects are frozen. Widgets form cycles, which rare collections let pile up.
INTERACTIVE_GC_THRESHOLDS = 5_000, 4, 4


@contextmanager
def disable_gc_during_startup() -> Iterator[None]:
    """Disable collection until `freeze_and_enable_gc`, because start-up allocates almost no garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def freeze_and_enable_gc() -> None:
    """Collect once and freeze the surviving objects, so that later full collections are short."""
    if not gc.isenabled():
        gc.collect()
        gc.freeze()
        gc.set_threshold(*INTERACTIVE_GC_THRESHOLDS)
        gc.enable()
