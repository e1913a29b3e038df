"""Themes: a Rich style for each role name, and a Textual theme for the built-in widgets."""

from dataclasses import replace
from functools import lru_cache

from attrs import frozen
from rich.color import Color, blend_rgb
from rich.console import Console
from rich.theme import Theme as RichTheme
from textual.theme import BUILTIN_THEMES, Theme

# Each role's style in the night, day, dark16, light16 and mono themes.
_THEME_NAMES = ("night", "day", "dark16", "light16", "mono")
_BACKGROUNDS = frozendict(night="#121316", day="#faf8f2")
_STYLES_BY_ROLE = {
    "plain": ("none", "none", "none", "none", "none"),
    "dim": ("#8790a0", "#667080", "dim", "dim", "dim"),
    "line": ("#454d5c", "#b0b4bc", "dim", "dim", "dim"),
    "bar": ("on #262a30", "on #e0ded8", "none", "none", "none"),
    "title": ("bold #ffffff", "bold #101418", "bold", "bold", "bold"),
    "key": ("bold #f2c060", "bold #975400", "bold yellow", "bold magenta", "bold"),
    "pick": ("on #2f4468", "on #c4dcff", "reverse", "reverse", "reverse"),
    "ally": ("bold #70d0ff", "bold #005faf", "bold cyan", "bold blue", "bold"),
    "foe": ("bold #ff7878", "bold #c01c28", "bold bright_red", "bold red", "bold"),
    "third": ("bold #d8a0ff", "bold #8030b0", "bold magenta", "bold magenta", "bold"),
    "hero.0": ("bold #70d0ff", "bold #005faf", "bold cyan", "bold blue", "bold"),
    "hero.1": ("bold #f8d860", "bold #806400", "bold yellow", "bold cyan", "bold"),
    "hero.2": ("bold #78e8a8", "bold #107848", "bold green", "bold green", "bold"),
    "hero.3": ("bold #c0a8ff", "bold #6040c8", "bold bright_magenta", "bold magenta", "bold"),
    "hero.blue": ("bold #70b0ff", "bold #005faf", "bold bright_blue", "bold blue", "bold"),
    "hero.yellow": ("bold #f8d860", "bold #806400", "bold yellow", "bold yellow", "bold"),
    "hero.green": ("bold #78e8a8", "bold #107848", "bold green", "bold green", "bold"),
    "hero.violet": ("bold #c0a8ff", "bold #6040c8", "bold bright_magenta", "bold magenta", "bold"),
    "hero.orange": ("bold #ffa858", "bold #b05000", "bold bright_yellow", "bold red", "bold"),
    "hero.pink": ("bold #ffa8d0", "bold #b83078", "bold magenta", "bold magenta", "bold"),
    "hero.teal": ("bold #48d0c0", "bold #007068", "bold cyan", "bold cyan", "bold"),
    "hero.white": ("bold #f4f6fc", "bold #586070", "bold bright_white", "bold default", "bold"),
    "hero.red": ("bold #f85068", "bold #a01030", "bold red", "bold red", "bold"),
    "hero.cyan": ("bold #88ecff", "bold #007098", "bold bright_cyan", "bold cyan", "bold"),
    "hero.lime": ("bold #c0f060", "bold #507800", "bold bright_green", "bold green", "bold"),
    "hero.magenta": ("bold #f878f0", "bold #a010a0", "bold magenta", "bold magenta", "bold"),
    "hero.indigo": ("bold #9090ff", "bold #3830a8", "bold bright_blue", "bold blue", "bold"),
    "hero.brown": ("bold #d0a078", "bold #784818", "bold yellow", "bold yellow", "bold"),
    "hero.grey": ("bold #b0b8c4", "bold #505860", "bold white", "bold default", "bold"),
    "hero.black": ("bold #9888b0", "bold #201828", "bold white", "bold default", "bold"),
    "good": ("#88d888", "#1c7030", "green", "green", "none"),
    "fair": ("#e8c868", "#8a6200", "yellow", "magenta", "none"),
    "bad": ("#ff8888", "#c01c28", "bright_red", "red", "none"),
    "loud": ("bold #ffd070", "bold #a04800", "bold yellow", "bold magenta", "bold"),
    "speech": ("italic #b8b0f0", "italic #5848b0", "italic cyan", "italic blue", "italic"),
    "ground": ("#565e6c", "#a8acb4", "dim", "dim", "dim"),
    "wall": ("#6a7280", "#70747c", "dim", "dim", "dim"),
    "gap": ("#3860a8", "#6890d0", "blue", "blue", "none"),
    "tree": ("#58b068", "#288040", "green", "green", "none"),
    "height": ("#b09c74", "#846830", "yellow", "none", "none"),
    "scenery": ("#f0a050", "#b05c00", "yellow", "magenta", "none"),
    "hazard": ("#e080c0", "#b03090", "magenta", "magenta", "none"),
    "goal": ("#90f0a0", "#107030", "bold green", "bold green", "bold"),
    "threat": ("#ff9080", "#c01c28", "bright_red", "red", "bold"),
    "approach": ("#b87878", "#b07070", "dim", "dim", "dim"),
    "reach": ("#78b0f0", "#2868c0", "cyan", "blue", "none"),
    "area": ("#b89c50", "#9a7a20", "yellow", "magenta", "none"),
    "on.height": ("on #38332a", "on #ece2c8", "none", "none", "none"),
    "on.goal": ("on #1c6038", "on #c8ecc8", "none", "none", "none"),
    "on.reach": ("on #1c3860", "on #d4e4fc", "none", "none", "none"),
    "on.threat": ("on #781c20", "on #fcc8c0", "underline", "underline", "underline"),
    "on.danger": ("on #482030", "on #f8d8dc", "none", "none", "none"),
    "on.hazard": ("on #482048", "on #f4d4ec", "none", "none", "none"),
    "on.area": ("on #584814", "on #fcecb8", "none", "none", "none"),
    "actor": ("#081018 on #70d0ff", "#ffffff on #005faf", "reverse", "reverse", "reverse"),
    "target": ("#180808 on #ffb070", "#ffffff on #c04800", "reverse", "reverse", "reverse underline"),
    "landing": ("bold #70d0ff", "bold #005faf", "bold cyan", "bold blue", "bold"),
    "cursor": ("bold #101010 on #ffffff", "bold #ffffff on #101010", "reverse", "reverse", "reverse"),
    "hit": ("bold #ffffff on #e02828", "bold #ffffff on #e02828", "reverse red", "reverse red", "reverse"),
    "mend": (
        "bold #081808 on #88d888",
        "bold #ffffff on #1c7030",
        "reverse green",
        "reverse green",
        "reverse",
    ),
    "fire": ("#ff9858", "#c04000", "red", "red", "none"),
    "ice": ("#a0e4ff", "#0878a0", "cyan", "cyan", "none"),
    "wind": ("#98e0b0", "#207850", "green", "green", "none"),
    "electricity": ("#f8e860", "#807000", "yellow", "none", "none"),
    "gravity": ("#c898ff", "#7030b0", "magenta", "magenta", "none"),
    "light": ("#80f0e8", "#007878", "cyan", "cyan", "none"),
    "dust.earth": ("#e0c050", "#806000", "yellow", "yellow", "none"),
    "dust.water": ("#5898ff", "#1850c0", "bright_blue", "blue", "none"),
    "dust.lightning": ("#ffb030", "#b86000", "bright_yellow", "magenta", "none"),
    "dust.acid": ("#c08848", "#784818", "yellow", "red", "none"),
    "dust.sonic": ("#ff98d0", "#c03080", "bright_magenta", "magenta", "none"),
    "dust.mind": ("#b870f0", "#6820a0", "magenta", "magenta", "none"),
    "dust.life": ("#30e088", "#087840", "bright_green", "green", "none"),
    "dust.time": ("#c8d0dc", "#606878", "white", "none", "none"),
    "dust.space": ("#ffd840", "#987000", "bright_yellow", "yellow", "none"),
    "dust.smoke": ("#9080a8", "#483858", "dim", "dim", "dim"),
    "label": ("#f0f2f8 on #485068", "#ffffff on #404650", "reverse", "reverse", "reverse"),
    "banner.cool": (
        "bold #181000 on #ffd070",
        "bold #181000 on #ffc040",
        "reverse yellow",
        "reverse magenta",
        "reverse",
    ),
    "banner.pair": (
        "bold #081018 on #70d0ff",
        "bold #ffffff on #005faf",
        "reverse cyan",
        "reverse blue",
        "reverse",
    ),
}
ELEMENT_PATTERN = (
    r"(?i)\b(?:(?P<fire>fire)|(?P<ice>ice)|(?P<wind>wind)|(?P<electricity>elec(?:tricity)?|lightning)"
    r"|(?P<gravity>gravity)|(?P<light>hard-light))\b"
)


def _build_widget_css_variables(
    *, bar: str, key: str, selection: str, selection_style: str, line: str, background: str
) -> dict[str, str]:
    """Return the CSS variables that give Textual's widgets the colours of the roles."""
    return {
        "footer-background": bar,
        "footer-key-foreground": key,
        "block-cursor-background": selection,
        "block-cursor-text-style": selection_style,
        "input-cursor-text-style": "reverse",
        "scrollbar": line,
        "scrollbar-background": background,
    }


def _build_rgb_theme(
    name: str, *, foreground: str, background: str, line: str, selection: str, bar: str
) -> Theme:
    primary, key = (_STYLES_BY_ROLE[role][_THEME_NAMES.index(name)].split()[-1] for role in ("ally", "key"))
    variables = _build_widget_css_variables(
        bar=bar, key=key, selection=selection, selection_style="none", line=line, background=background
    )
    return Theme(
        name,
        primary,
        foreground=foreground,
        background=background,
        panel=line,
        dark=name == "night",
        variables=variables,
    )


def _build_ansi_theme(name: str, base_name: str, key_color: str) -> Theme:
    base, default = BUILTIN_THEMES[base_name], "ansi_default"
    variables = _build_widget_css_variables(
        bar=default,
        key=key_color,
        selection=default,
        selection_style="reverse",
        line=default,
        background=default,
    )
    return replace(base, name=name, variables=base.variables | variables)


TEXTUAL_THEMES = (
    _build_rgb_theme(
        "night",
        foreground="#d4d8e0",
        background=_BACKGROUNDS["night"],
        line="#454d5c",
        selection="#2f4468",
        bar="#262a30",
    ),
    _build_rgb_theme(
        "day",
        foreground="#20242c",
        background=_BACKGROUNDS["day"],
        line="#b0b4bc",
        selection="#c4dcff",
        bar="#e0ded8",
    ),
    _build_ansi_theme("dark16", "ansi-dark", "ansi_yellow"),
    _build_ansi_theme("light16", "ansi-light", "ansi_magenta"),
    _build_ansi_theme("mono", "ansi-dark", "ansi_default"),
)


@lru_cache(maxsize=4096)
def blend_colors(start: str, end: str, fraction: float) -> str:
    """Interpolate between two `#rrggbb` colours."""
    return blend_rgb(Color.parse(start).get_truecolor(), Color.parse(end).get_truecolor(), fraction).hex


@frozen
class Palette:
    """`console` resolves role names to styles. `name` is also the name of the Textual theme."""

    name: str
    console: Console

    @property
    def uses_reverse_video(self) -> bool:
        return bool(self.console.get_style("pick").reverse)

    @property
    def is_rgb_theme(self) -> bool:
        """Whether the theme paints its own background, so that colours can be blended with it."""
        return self.name in _BACKGROUNDS

    @property
    def background(self) -> str:
        return _BACKGROUNDS.get(self.name, "#000000")

    def get_color(self, role: str) -> str:
        """Return the background of `role`, or else its foreground, or else the theme's background."""
        style = self.console.get_style(role or "plain")
        color = style.bgcolor or style.color
        return color.get_truecolor().hex if color else self.background

    def tint_background(self, background: str, role: str, strength: float) -> str:
        """Return the style `background` blended towards `role`. Without RGB, return `role`."""
        if not self.is_rgb_theme:
            return role
        return f"on {blend_colors(self.get_color(background), self.get_color(role), strength)}"


def build_palette(theme_name: str, color_system: str | None, *, no_color: bool) -> Palette:
    """Resolve `auto` by Rich's `color_system` and by `no_color`, which an explicit theme overrides."""
    if theme_name == "auto" and no_color:
        theme_name = "mono"
    elif theme_name == "auto":
        theme_name = "night" if color_system in ("truecolor", "256") else "dark16"
    theme_index = _THEME_NAMES.index(theme_name)
    styles = {role: role_styles[theme_index] for role, role_styles in _STYLES_BY_ROLE.items()}
    return Palette(theme_name, Console(theme=RichTheme(styles, inherit=False)))
