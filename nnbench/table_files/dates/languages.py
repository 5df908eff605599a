"""Looks up the words of the calendar in other languages, in Unicode's CLDR by way of Babel."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from typing import Literal, get_args

Part = Literal["year", "quarter", "month", "week", "day", "hour", "minute"]

# Chinese, Japanese, Korean and Vietnamese number their months, and are here for the names of columns.
_LANGUAGES = (
    *("af", "ar", "az", "bg", "ca", "cs", "da", "de", "el", "en", "es", "et", "fa", "fi", "fr", "he", "hr", "hu"),
    *("id", "it", "ja", "kk", "ko", "lt", "lv", "ms", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sq", "sr"),
    *("sr_Latn", "sv", "sw", "tr", "uk", "uz", "vi", "zh", "zh_Hant"),
)
_SHORTEST = 3  # letters in a month's name

WORD = re.compile(r"[^\W\d_]+")


def unaccented(text: str) -> str:
    """Return the text in lower case and without accents, which people often leave out."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return unicodedata.normalize("NFC", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def month_numbers(words: Collection[str]) -> dict[str, int]:
    """Map a column's unaccented words to the months that they name, in the one language that explains most of them.

    The result is empty if two such languages disagree: listopad is October in Croatian and November in Polish.
    """
    if not (words := [word for word in words if len(word) >= _SHORTEST]):
        return {}
    english = _months_among(words, "en")
    if len(english) == len(words):
        return english
    readings = [_months_among(words, language) for language in _LANGUAGES]
    best = max(english, *readings, key=len)
    if best is english or all(reading == best for reading in readings if reading.keys() == best.keys()):
        return best
    return {}


def _months_among(words: list[str], language: str) -> dict[str, int]:
    """Return the month's number for each of the words that names a month in this language."""
    names = _month_names(language)
    return {word: names[word] for word in words if word in names}


@cache
def _month_names(language: str) -> dict[str, int]:
    """Map each name of a month, and every start of one that fits no other month, to the month's number."""
    from babel.dates import get_month_names

    names = {}
    for width in ("abbreviated", "wide"):
        for context in ("format", "stand-alone"):
            for month, name in get_month_names(width, context, language).items():
                if not re.search(r"\d", name):
                    names[max(WORD.findall(unaccented(name)), key=len)] = month  # Catalan has "de gener"
    starts = defaultdict(set)
    for name, month in names.items():
        for length in range(_SHORTEST, len(name)):
            starts[name[:length]].add(month)
    return {start: min(months) for start, months in starts.items() if len(months) == 1} | names


@cache
def part_names() -> dict[str, Part]:
    """Map the unaccented words for year, month and so on, such as tahun, mes and woche, to the part of a date."""
    from babel.units import format_unit

    return {
        unaccented(format_unit(1, f"duration-{part}", locale=language)).strip("1 \u00a0\u202f"): part
        for language in _LANGUAGES
        for part in get_args(Part)
    }
