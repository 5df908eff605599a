"""Fonts for labels that Matplotlib's own font cannot show."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager

BASE = "DejaVu Sans"

_CJK = (
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "SimHei",
    "SimSun",
    "Heiti TC",
    "Arial Unicode MS",
    "Noto Sans CJK JP",  # the name under which older Matplotlib lists the whole Noto collection
    "Droid Sans Fallback",
)


def families_for(text: str) -> tuple[list[str], bool]:
    """The font families to use, and whether they have every character."""
    families, lacking = [BASE], _lacking(BASE, {symbol for symbol in text if symbol.isprintable()})
    for family in _installed_cjk() if lacking else []:
        if (still := _lacking(family, lacking)) != lacking:
            families, lacking = [*families, family], still
    return families, not lacking


def _lacking(family: str, symbols: set[str]) -> set[str]:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
    return {symbol for symbol in symbols if not font.get_char_index(ord(symbol))}


@cache
def _installed_cjk() -> list[str]:
    manager = font_manager.fontManager
    # Matplotlib's list of fonts is cached, and lacks those installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):
            manager.addfont(path)
    present = {font.name for font in manager.ttflist}
    return [family for family in _CJK if family in present]
