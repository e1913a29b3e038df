"""The colours and textures of each biome. A theme mutes them towards its background."""

from attrs import frozen

# Obstacle sprites. The pixels are light, medium and dark foliage, and trunk.
_TREE = ("..llm..", ".llmmm.", "llmmmmd", ".mmmdd.", "...t...", "..dtd..")
_PINE = ("...l...", "..llm..", ".llmmd.", "..lmd..", "llmmmdd", "...t...")
_BOULDER = (".......", "..llm..", ".lllmm.", "llmmmmd", "lmmmddd", ".ddddd.")
_CRATE = (".......", ".lllll.", ".mdmdm.", ".mmdmm.", ".mdmdm.", ".ddddd.")
_COLUMN = (".lllmm.", "..lmd..", "..lmd..", "..lmd..", "..lmd..", ".lmmdd.")


@frozen
class Biome:
    """`earth` colours high ground, `stone` walls and `foliage` obstacles. `texture` has ground glyphs."""

    ground: str
    earth: str
    stone: str
    foliage: str
    gap: str
    texture: str
    obstacle: tuple[str, ...]
    has_water: bool = False


BIOMES = frozendict(
    {
        "forest": Biome("#58b060", "#c8a868", "#8c9890", "#50c060", "#4070b0", "\"',.`", _TREE),
        "snow": Biome("#c0e8ff", "#e8f0ff", "#a0b0c8", "#60c0a8", "#2880e0", "·.*˙", _PINE, has_water=True),
        "marsh": Biome("#80a848", "#a89860", "#808c78", "#88b048", "#28a098", "\",;'", _TREE, has_water=True),
        "desert": Biome("#e08c50", "#f0b070", "#c07850", "#d09868", "#904838", "·.˙,", _BOULDER),
        "cave": Biome(
            "#9880c0", "#b0a0b8", "#807890", "#a890d8", "#3060d0", "·.,`", _BOULDER, has_water=True
        ),
        "town": Biome("#b0a088", "#d09070", "#a89c90", "#68b060", "#5068a0", "·.˙", _TREE),
        "ruins": Biome("#88a890", "#d0c8a0", "#a8a898", "#c0c0a8", "#506888", '·.,"', _COLUMN),
        "docks": Biome("#8098b0", "#d09858", "#7890a8", "#c89858", "#2070c8", "·.", _CRATE, has_water=True),
        "industrial": Biome("#9898a0", "#c8a060", "#888c98", "#c09050", "#e06020", "·.˙", _CRATE),
        "arena": Biome("#80a0e0", "#e0c878", "#98a0c0", "#b8c0e0", "#5050b0", "·", _COLUMN),
    }
)


def get_biome(name: str) -> Biome:
    return BIOMES.get(name, BIOMES["forest"])
