"""Compressed terminal output draws the same cells as the original."""

from random import Random

import pyte
import pytest

from tui.output_diff import OutputDiffer

STYLES = ["38;2;1;0;30;48;2;0;1;4", "1;38;2;1;0;30;48;2;0;1;4", "1;4;38;5;1;48;2;0;1;4", "7;91;49", "39;104"]
WORDS = ["ab", "  ", "a ", "█·", "漢", " b"]  # each is two cells wide


def list_visible_cells(screen):
    cells = [screen.buffer[y][x] for y in range(screen.lines) for x in range(screen.columns)]
    return [cell.bg if cell.data == " " and not (cell.reverse or cell.underscore) else cell for cell in cells]


@pytest.mark.parametrize("seed", range(3))
def test_random_updates_draw_the_same_cells(seed):
    rng, differ, screens = Random(seed), OutputDiffer(), [pyte.Screen(20, 3), pyte.Screen(20, 3)]
    for _ in range(150):
        lines = [
            f"\x1b[{rng.randint(1, 3)};{rng.choice((1, 3, 5))}H"
            + "".join(
                f"\x1b[{rng.choice(STYLES)}m{''.join(rng.choices(WORDS, k=4))}\x1b[0m" for _ in range(2)
            )
            for _ in range(2)
        ]
        output = "".join(lines) + "\x1b[2;2H"
        for screen, data in zip(screens, (output, differ.compress_terminal_output(output)), strict=True):
            pyte.Stream(screen).feed(data)
        assert list_visible_cells(screens[0]) == list_visible_cells(screens[1])
        assert (screens[1].cursor.x, screens[1].cursor.y, screens[1].cursor.attrs) == (
            1,
            1,
            screens[0].cursor.attrs,
        )


def test_only_changes_are_sent_until_a_full_repaint():
    differ, line = OutputDiffer(), "\x1b[2;1H\x1b[31mAura 12/15\x1b[0m"
    assert "Aura" in differ.compress_terminal_output(line)
    assert differ.compress_terminal_output(line) == ""
    assert differ.compress_terminal_output(line.replace("12", "11")) == "\x1b[2;7H\x1b[31m1\x1b[0m"
    assert "Aura" in differ.compress_terminal_output(f"\x1b[1;1HRound\n{line}")
    assert differ.compress_terminal_output("\x1b[?1049l") == "\x1b[?1049l"


def test_a_full_repaint_of_a_known_screen_sends_only_changes():
    differ, frame = OutputDiffer(), "\x1b[1;1HRound 1\n\x1b[2;1HAura 12/15"
    differ.compress_terminal_output(frame)
    assert differ.compress_terminal_output(frame.replace("12", "11"), may_be_stale=False) == "\x1b[2;7H1"
