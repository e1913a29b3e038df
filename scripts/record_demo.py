"""Records the README's animation by playing a boss fight on a pseudo-terminal. Run `make demo`."""

import argparse
import json
import time
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import define
from PIL import Image

from content.library import load_builtin_library
from engine.setup.skirmish_config import SkirmishConfig
from saves.store import SaveStore
from scripts.terminal_image import copy_screen_cells, render_cells_to_image
from tests.support.pty_client import PtyClient
from tui.animation.effects import ShowBanner
from tui.animation.event_animations import build_animation_timeline
from tui.session.services import GameServices, PlayOptions
from tui.session.skirmish_launcher import start_skirmish

TERMINAL_SIZE = 120, 36
# The slow pace, played back at twice the speed, gives the normal pace with fewer dropped frames.
SETTINGS, PLAYBACK_SPEED = frozendict(briefings=False, hints="always", pace="slow", theme="night"), 2
SEED_COUNT = 12
MAX_BYTES = 1_450_000
MIN_FRAME_SECONDS, MAX_FRAME_SECONDS, LAST_FRAME_SECONDS = 0.05, 0.9, 3
IDLE_SECONDS, TIMEOUT_SECONDS = 1.3, 900
PALETTE_SAMPLE_COUNT = 16
SKIP_HINT, RESULT_ROW, VICTORY_HEADING = "skip ahead", "Rematch", "   Victory   "


@define
class RecordedFrame:
    cells: tuple[tuple, ...]
    seconds: float = 0


def score_demo_fight(config: SkirmishConfig) -> tuple[bool, float]:
    """Play the suggestions with no screen, and return whether they win and the rate of banners."""
    with TemporaryDirectory() as directory:
        services = GameServices(PlayOptions(load_builtin_library()), SaveStore(Path(directory)))
        session, banner_count, seconds = start_skirmish(services, config), 0, 0.0
        while not session.fight.outcome:
            if question := session.human_question:
                result = session.submit_action(
                    session.dispatcher.suggest_idea(session.fight, question).action
                )
            else:
                result = session.play_automatic_action()
            timeline = build_animation_timeline(result.previous_fight, session.fight, result.events)
            banner_count += sum(isinstance(clip.effect, ShowBanner) for clip in timeline.clips)
            seconds += timeline.duration_seconds
        return session.fight.outcome.result == "Victory", banner_count / seconds


def record_fight(config: SkirmishConfig) -> list[RecordedFrame] | None:
    """Press Enter, which takes the suggestion, whenever the game waits. Return None for a lost fight."""
    with TemporaryDirectory() as directory:
        Path(directory, "settings.json").write_text(json.dumps(dict(SETTINGS)))
        arguments = "skirmish", config.encounter, "--rules", config.rules, "--seed", str(config.seed)
        with PtyClient(Path(directory), *arguments, size=TERMINAL_SIZE) as terminal:
            terminal.wait_for_text("Enter")
            terminal.read_until_idle(0.1)
            frames = [RecordedFrame(copy_screen_cells(terminal.screen))]
            start_time = frame_time = key_time = time.monotonic()
            while (now := time.monotonic()) < start_time + TIMEOUT_SECONDS:
                if (
                    terminal.read_until_idle(0.01)
                    and (cells := copy_screen_cells(terminal.screen)) != frames[-1].cells
                ):
                    frames[-1].seconds, frame_time = (now - frame_time) / PLAYBACK_SPEED, now
                    frames.append(RecordedFrame(cells))
                elif now > max(frame_time, key_time) + IDLE_SECONDS:
                    text, key_time = terminal.screen_text, now
                    if RESULT_ROW in text:
                        return frames if VICTORY_HEADING in text else None
                    if terminal.process.poll() is not None:
                        break
                    terminal.send_keys(b"" if SKIP_HINT in text else b"\r")
            raise SystemExit(f"The game did not reach its result screen:\n{terminal.screen_text}")


def merge_short_frames(frames: list[RecordedFrame]) -> list[RecordedFrame]:
    merged = [frames[0]]
    for frame in frames[1:]:
        if merged[-1].seconds < MIN_FRAME_SECONDS:
            merged[-1] = RecordedFrame(frame.cells, merged[-1].seconds + frame.seconds)
        else:
            merged.append(frame)
    return merged


def build_palette_image(frames: list[RecordedFrame]) -> Image.Image:
    """One palette for all frames lets the encoder store only the pixels that change."""
    samples = [
        render_cells_to_image(frame.cells) for frame in frames[:: max(1, len(frames) // PALETTE_SAMPLE_COUNT)]
    ]
    colors = {color for sample in samples for _, color in sample.getcolors(sample.width * sample.height)}
    sheet = Image.new("RGB", (samples[0].width, samples[0].height * 2))
    sheet.putdata(sorted(colors) * (sheet.width * samples[0].height // len(colors)))
    sheet.paste(samples[len(samples) // 2], (0, samples[0].height))
    return sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)


def encode_gif(frames: list[RecordedFrame]) -> bytes:
    """Encode as much of the end of the fight as fits in `MAX_BYTES`."""
    palette = build_palette_image(frames)
    images = [
        render_cells_to_image(frame.cells).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    ]
    seconds = [*(min(MAX_FRAME_SECONDS, frame.seconds) for frame in frames[:-1]), LAST_FRAME_SECONDS]
    frame_count = len(frames)
    while True:
        output, (first_image, *other_images) = BytesIO(), images[-frame_count:]
        durations = [round(value * 100) * 10 for value in seconds[-frame_count:]]
        first_image.save(output, "GIF", save_all=True, append_images=other_images, duration=durations, loop=0)
        if output.tell() <= MAX_BYTES:
            print(
                f"{frame_count}/{len(frames)} frames, {sum(durations) / 1000:.0f} s, {output.tell():,} bytes"
            )
            return output.getvalue()
        frame_count = int(0.97 * frame_count * MAX_BYTES / output.tell())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encounter", default="old-sting")
    parser.add_argument("--rules", default="roc")
    parser.add_argument("--seed", type=int, help=f"default: the liveliest victory of the first {SEED_COUNT}")
    parser.add_argument("--output", type=Path, default=Path("docs/demo.gif"))
    options = parser.parse_args()
    seeds = range(1, SEED_COUNT + 1) if options.seed is None else [options.seed]
    configs = [SkirmishConfig(options.rules, seed, options.encounter) for seed in seeds]
    for config in sorted(configs, key=score_demo_fight, reverse=True):
        print(f"Recording {options.encounter} under {options.rules} with seed {config.seed}")
        if frames := record_fight(config):
            options.output.write_bytes(encode_gif(merge_short_frames(frames)))
            return
    raise SystemExit("No fight was won: pass another --seed or --encounter.")


if __name__ == "__main__":
    main()
