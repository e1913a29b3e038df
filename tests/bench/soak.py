"""Soak test that prints each failing seed: python -m tests.bench.soak [--fights N] [--keys N] [--seed N]"""

import asyncio
import sys
import traceback
from argparse import ArgumentParser
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.soak import press_random_keys, run_random_fight

KEYS_PER_RUN = 500


def run_fight(seed):
    return [run_random_fight(seed).result]


def run_key_sequence(seed):
    with TemporaryDirectory() as directory, chdir(directory):
        return asyncio.run(press_random_keys(seed, Path(directory), KEYS_PER_RUN))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--fights", type=int, default=20_000)
    parser.add_argument("--keys", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=0)
    args, failure_count = parser.parse_args(), 0
    parts = (("fight", run_fight, args.fights), ("keys", run_key_sequence, args.keys // KEYS_PER_RUN))
    for name, run_seed, count in parts:
        result_counts = Counter()
        for seed in range(args.seed, args.seed + count):
            try:
                result_counts.update(run_seed(seed))
            except Exception as error:
                failure_count += 1
                cause = traceback.format_exception(getattr(error, "error", error))
                print(f"{name} {seed} failed:\n{''.join(cause[-4:])}", flush=True)
        print(f"{count} runs of {name}: {dict(result_counts)}", flush=True)
    print(f"{failure_count} failures")
    return bool(failure_count)


if __name__ == "__main__":
    sys.exit(main())
