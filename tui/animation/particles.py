"""Particle styles, including one for each Dust. Motion and glyphs tell them apart without colour."""

from collections.abc import Callable
from math import cos, pi, sin, tau

from attrs import frozen

from tui.animation.timeline import Point

# Maps a particle's phase (0 to 1, evenly spaced) and the progress to an offset within the unit square.
type Motion = Callable[[float, float], Point]


def compute_repeatable_noise(value: float) -> float:
    """Return a repeatable pseudo-random number from 0 to 1, so that animation needs no generator."""
    return sin(value * 127.1 + 1) * 43758.5453 % 1


def _convert_polar_to_cartesian(turns: float, radius: float) -> Point:
    return cos(turns * tau) * radius, sin(turns * tau) * radius


def _get_outward_particle_offset(phase: float, progress: float) -> Point:
    return _convert_polar_to_cartesian(
        phase, (0.35 + 0.65 * progress) * (0.6 + 0.4 * compute_repeatable_noise(phase))
    )


def _get_inward_particle_offset(phase: float, progress: float) -> Point:
    return _get_outward_particle_offset(phase, 1 - progress)


def _get_rising_particle_offset(phase: float, progress: float) -> Point:
    return (2 * phase - 1) * (0.8 - 0.3 * progress), 0.6 - 0.8 * compute_repeatable_noise(
        phase
    ) - 0.8 * progress


def _get_falling_particle_offset(phase: float, progress: float) -> Point:
    x, y = _get_rising_particle_offset(phase, progress)
    return x, -y


def _get_ring_particle_offset(phase: float, progress: float) -> Point:
    return _convert_polar_to_cartesian(phase, 0.4 + 0.6 * progress)


def _get_spiral_particle_offset(phase: float, progress: float) -> Point:
    return _convert_polar_to_cartesian(1.5 * phase + 0.7 * progress, 0.4 + 0.6 * phase)


def _get_reverse_orbit_particle_offset(phase: float, progress: float) -> Point:
    return _convert_polar_to_cartesian(0.7 * phase - progress, 0.75)


def _get_zigzag_particle_offset(phase: float, progress: float) -> Point:
    return 0.7 * compute_repeatable_noise(phase + int(progress * 4)) - 0.35, 1.4 * phase - 1


def _get_wave_particle_offset(phase: float, progress: float) -> Point:
    return 2 * phase - 1, 0.6 * sin((phase - progress) * tau)


def _get_spoke_particle_offset(phase: float, progress: float) -> Point:
    spoke_index, fraction = divmod(phase * 6, 1)
    return _convert_polar_to_cartesian(spoke_index / 6, 0.3 + 0.7 * fraction * min(1, 0.4 + progress))


def _get_axis_particle_offset(phase: float, progress: float) -> Point:
    axis_index, fraction = divmod(phase * 4, 1)
    return _convert_polar_to_cartesian(
        axis_index / 4, 0.35 + 0.65 * fraction * sin((0.2 + 0.6 * progress) * pi)
    )


@frozen
class ParticleStyle:
    """A particle shows each of `glyphs` in turn as it ages."""

    role: str
    glyphs: str
    motion: Motion = _get_outward_particle_offset

    def get_particle_glyph(self, progress: float) -> str:
        return self.glyphs[min(int(progress * len(self.glyphs)), len(self.glyphs) - 1)]


_LIGHTNING_STYLE = ParticleStyle("electricity", "╱╲╱╲", _get_zigzag_particle_offset)
DUST_STYLES = frozendict(
    {
        "fire": ParticleStyle("fire", "▲▲^'", _get_rising_particle_offset),
        "ice": ParticleStyle("ice", "◆◆*·", _get_spoke_particle_offset),
        "wind": ParticleStyle("wind", "≈~~-", _get_spiral_particle_offset),
        "electricity": _LIGHTNING_STYLE,
        "gravity": ParticleStyle("gravity", "·○●●", _get_inward_particle_offset),
        "hard-light": ParticleStyle("light", "■■═─", _get_ring_particle_offset),
        "earth": ParticleStyle("dust.earth", "■▒▒.", _get_outward_particle_offset),
        "water": ParticleStyle("dust.water", "≈≈○◦", _get_wave_particle_offset),
        "lightning": ParticleStyle("dust.lightning", _LIGHTNING_STYLE.glyphs, _LIGHTNING_STYLE.motion),
        "force": ParticleStyle("gravity", "●○○·", _get_ring_particle_offset),
        "acid": ParticleStyle("dust.acid", "%;:.", _get_falling_particle_offset),
        "sonic": ParticleStyle("dust.sonic", "()()", _get_ring_particle_offset),
        "light": ParticleStyle("title", "★┼+·", _get_axis_particle_offset),
        "mind": ParticleStyle("dust.mind", "?@?·", _get_spiral_particle_offset),
        "life": ParticleStyle("dust.life", ",♣♣♣", _get_rising_particle_offset),
        "time": ParticleStyle("dust.time", "│╲─╱", _get_reverse_orbit_particle_offset),
        "space": ParticleStyle("dust.space", "·+★★", _get_inward_particle_offset),
    }
)
DEFAULT_DUST_STYLE = ParticleStyle("key", "$*+·")
IMPACT_STYLE = ParticleStyle("loud", "*×·")
BLAST_STYLE = ParticleStyle("threat", "▓▒░·")
HEAL_STYLE = ParticleStyle("good", "++·", _get_rising_particle_offset)
GUARD_STYLE = ParticleStyle("light", "○◦", _get_reverse_orbit_particle_offset)
SHATTER_STYLE = ParticleStyle("ally", "◆╱╲·", _get_ring_particle_offset)
DEBRIS_STYLE = ParticleStyle("title", "■▒:.")
SMOKE_STYLE = ParticleStyle("dust.smoke", "▓▒░·", _get_rising_particle_offset)
ARRIVAL_STYLE = ParticleStyle("threat", "·▼▼", _get_falling_particle_offset)
SEMBLANCE_STYLE = ParticleStyle("speech", "·◦○", _get_inward_particle_offset)
PHANTOM_STYLE = ParticleStyle("speech", "◇◇◦·", _get_ring_particle_offset)
ROAR_STYLE = ParticleStyle("threat", "!!·", _get_ring_particle_offset)
CLIMAX_STYLE = ParticleStyle("loud", "★★*·")


def get_dust_particle_style(kind: str) -> ParticleStyle:
    return DUST_STYLES.get(kind, DEFAULT_DUST_STYLE)
