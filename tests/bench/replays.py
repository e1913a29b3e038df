"""How many replays recorded by version 0.1.0 play to their end: python -m tests.bench.replays"""

import tarfile
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from saves import replays
from saves.format import SaveError

ARCHIVE = Path(__file__).parents[1] / "saves" / "replays" / "format-1.tar.xz"


def extract_replays(output_directory):
    """Return the paths of the 200 replays. Each name gives the rules, fight, level, difficulty and policy."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(output_directory)
    return sorted(Path(output_directory).glob("*.json"))


def get_stop_reason(path):
    """Return why the replay at `path` does not play to its end, or an empty string."""
    try:
        replay = replays.read_replay(path)
    except SaveError as error:
        return f"REFUSED: {error}"
    if replay.remaining_decisions:
        return f"{replay.notice} Next: {replay.remaining_decisions[0]}"
    return replay.notice or ("" if replay.frames[-1].fight.outcome else "It ends without an outcome.")


def main():
    totals, completed = Counter(), Counter()
    with TemporaryDirectory() as directory:
        for path in extract_replays(directory):
            reason, groups = get_stop_reason(path), (path.name.partition("-")[0], "all")
            totals.update(groups)
            if reason:
                print(f"{path.stem}: {reason}")
            else:
                completed.update(groups)
    for group, total in sorted(totals.items(), key=lambda item: item[1]):
        print(f"{group}: {completed[group]} of {total} play to their end ({completed[group] / total:.1%})")


if __name__ == "__main__":
    main()
