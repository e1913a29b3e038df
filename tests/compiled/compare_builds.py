"""Compare a compiled copy with this checkout on seeded games: python -m tests.compiled.compare_builds DIR"""

import json
import subprocess
import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]


def run_trace(build_name, build_directory, *arguments):
    command = [sys.executable, "-m", "tests.compiled.trace_games", *map(str, arguments)]
    output = subprocess.run(
        command, cwd=build_directory, check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    actual_build_name, *lines = output.splitlines()
    assert actual_build_name == build_name, f"{build_directory} is {actual_build_name}, not {build_name}"
    assert lines, f"the {build_name} build printed no record"
    return lines


def find_difference(pure, compiled, path):
    """Return a description of the first difference between two JSON values, or None. 1 equals 1.0."""
    if isinstance(pure, dict) and isinstance(compiled, dict):
        pure, compiled = list(pure.items()), list(compiled.items())
    if isinstance(pure, list | tuple) and isinstance(compiled, list | tuple):
        differences = (
            find_difference(*items, f"{path}/{pure[0] if isinstance(pure, tuple) else index}")
            for index, items in enumerate(zip_longest(pure, compiled, fillvalue=...))
        )
        return next(filter(None, differences), None)
    is_equal = pure == compiled and isinstance(pure, bool) == isinstance(compiled, bool)
    return None if is_equal else f"{path}: pure {pure!r:.200}, compiled {compiled!r:.200}"


def compare_traces(pure_arguments, compiled_arguments, compiled_directory):
    """Run both builds at once. Return the number of records, or exit at the first that differs."""
    with ThreadPoolExecutor() as executor:
        pure = executor.submit(run_trace, "pure", ROOT, *pure_arguments)
        compiled = executor.submit(run_trace, "compiled", compiled_directory, *compiled_arguments)
    for lines in zip_longest(pure.result(), compiled.result(), fillvalue='["end of output"]'):
        if lines[0] != lines[1]:
            pure_record, compiled_record = map(json.loads, lines)
            if difference := find_difference(pure_record, compiled_record, pure_record[0]):
                sys.exit(f"The builds differ in {difference}")
    return len(pure.result())


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--fights", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    seed_range = (arguments.seed, arguments.seed + max(10, arguments.fights))
    with TemporaryDirectory() as pure_files, TemporaryDirectory() as compiled_files:
        record_count = compare_traces(
            ("record", pure_files, *seed_range), ("record", compiled_files, *seed_range), arguments.directory
        )
        record_count += compare_traces(
            ("resume", compiled_files), ("resume", pure_files), arguments.directory
        )
    print(f"The pure and compiled builds agree on {record_count:,} records.")


if __name__ == "__main__":
    main()
