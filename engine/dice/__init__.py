"""Random sources, dice amounts, rolls and their odds."""
