"""This module finds the fonts for a figure's text.

Matplotlib embeds a font in a PDF soundly only if it has TrueType outlines, which Noto CJK and many others lack. So a
figure is set in small TrueType copies that hold just its characters. They are also much quicker to embed.
"""

import re
import string
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, ft2font
from matplotlib.path import Path as Outline

BASE = "DejaVu Sans"  # comes with Matplotlib, so it is the same everywhere

_CJK_SANS = (
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "SimHei", "Heiti TC", "Arial Unicode MS"),
    "Noto Sans CJK JP",  # the name under which older Matplotlib lists the whole Noto collection
    "Droid Sans Fallback",
)
_CJK_SERIF = ("SimSun", "Songti SC", "Noto Serif CJK SC", "Source Han Serif SC", "Noto Serif CJK JP")
_SERIF = re.compile("times|roman|(?<!sans )serif|georgia|cambria|stix", re.IGNORECASE)
_OF_LAYOUT = string.digits + string.ascii_lowercase + " .:-−×%()…"  # ticks, panel letters and cut names
_UNITS = 1000  # to the em


@dataclass(frozen=True)
class Typeface:
    families: list[str]
    widths: dict[str, float]  # of each character, in ems
    wanted_is_installed: bool
    legible: bool  # some font has each of the characters


@contextmanager
def typeface(text: str, wanted: str | None) -> Iterator[Typeface]:
    """Give Matplotlib fonts for this text while the context lasts.

    Each character comes from the first font that has it: the wanted one, the base, or a Chinese one.
    """
    first = installed(wanted) if wanted else BASE
    lacking, by_family = {symbol for symbol in text + _OF_LAYOUT if symbol != "\n"}, {}
    for family in _candidates(first or BASE):
        if symbols := sorted(symbol for symbol in lacking if _font(family).get_char_index(ord(symbol))):
            by_family[family] = symbols
        if not (lacking := lacking - set(symbols)):
            break
    widths = {symbol: _glyph(family, symbol)[1] / _UNITS for family, symbols in by_family.items() for symbol in symbols}
    listed = font_manager.fontManager.ttflist
    # Windows cannot delete a font that Matplotlib still holds open.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # Matplotlib remembers fonts by their names, so no name may come twice.
        paths = [Path(folder, f"{k}-{Path(folder).name}.ttf") for k in range(len(by_family))]
        for path, (family, symbols) in zip(paths, by_family.items(), strict=True):
            _copy(family, symbols).save(path)
        entries = [font_manager.FontEntry(str(path), name=path.stem, size="scalable") for path in paths]
        listed[:0] = entries
        try:
            yield Typeface([entry.name for entry in entries], widths, first is not None, not lacking)
        finally:
            del listed[: len(entries)]


def _candidates(first: str) -> Iterator[str]:
    """Yield the font families to try, in order: `first`, DejaVu Sans, and the installed Chinese ones."""
    yield from (first, BASE)
    yield from filter(None, map(installed, _CJK_SERIF + _CJK_SANS if _SERIF.search(first) else _CJK_SANS + _CJK_SERIF))


def installed(family: str) -> str | None:
    """Return the family's name as the system spells it, or None if it is not installed."""
    return _families().get(family.casefold())


@cache
def _families() -> dict[str, str]:
    """Map each installed font family's case-folded name to its name. Fonts that Matplotlib lacks are added to it."""
    manager = font_manager.fontManager
    # Matplotlib's list of fonts is cached, and lacks those installed since.
    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):
            manager.addfont(path)
    return {font.name.casefold(): font.name for font in manager.ttflist}


@cache
def _font(family: str) -> ft2font.FT2Font:
    """Return the FreeType font that Matplotlib finds for this family."""
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))


@cache
def _glyph(family: str, symbol: str) -> tuple[Any, int]:
    """Return a character's TrueType outline and its advance width."""
    font, glyph = _font(family), TTGlyphPen(None)
    font.set_size(_UNITS, 72)
    advance = font.load_char(ord(symbol), ft2font.LoadFlags.NO_HINTING).linearHoriAdvance / 2**16
    pen = Cu2QuPen(glyph, max_err=1)
    moves = {Outline.MOVETO: pen.moveTo, Outline.LINETO: pen.lineTo}
    moves |= {Outline.CURVE3: pen.qCurveTo, Outline.CURVE4: pen.curveTo}
    for points, code in Outline(*font.get_path()).iter_segments(simplify=False):
        if code == Outline.CLOSEPOLY:
            pen.closePath()
        else:
            moves[code](*map(tuple, points.reshape(-1, 2).tolist()))
    return glyph.glyph(), round(advance)


def _copy(family: str, symbols: list[str]) -> FontBuilder:
    """Build a TrueType font that holds just these characters of the family."""
    names = {symbol: f"u{ord(symbol):05X}" for symbol in symbols}
    glyphs = {".notdef": (TTGlyphPen(None).glyph(), _UNITS)} | {names[s]: _glyph(family, s) for s in symbols}
    copy = FontBuilder(_UNITS)
    copy.updateHead(created=0, modified=0)
    copy.setupGlyphOrder(list(glyphs))
    copy.setupCharacterMap({ord(symbol): name for symbol, name in names.items()})
    copy.setupGlyf({name: outline for name, (outline, _) in glyphs.items()})
    copy.setupHorizontalMetrics({name: (advance, outline.xMin) for name, (outline, advance) in glyphs.items()})
    copy.setupHorizontalHeader(ascent=900, descent=-250)
    copy.setupNameTable({"familyName": family, "styleName": "Regular", "psName": _font(family).postscript_name})
    copy.setupPost()
    return copy
