"""What the text of one cell means: a number, a date, nothing, or a word."""

import re
import unicodedata
from collections.abc import Iterable
from math import nan

MISSING = frozenset({"?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"})

# These can be labels ("none", "-", "Na"), so they are missing values only among numbers.
_MISSING_NUMBER = re.compile(r"[-–—/\\.?]+|na|n[./]a\.?|nan|null|none|missing|#[\w/]+[!?]?|无|缺失|空", re.IGNORECASE)

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_DRESSED = re.compile(r"([+-]?)[$€£¥]? ?([+-]?)([\d.,][\d.,' ]*?)(?:[eEdD]([+-]?\d{1,3}))? ?(%?)[$€£¥]?", re.ASCII)
_DIGITS = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?|\.\d+"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?|,\d+"),
}

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{4}[-/]\d{1,2}$|\d{1,2}([-/.])\d{1,2}\1\d{2,4}|\d{4} ?年|\d{1,2} ?月 ?\d"
    rf"|\d{{1,2}}:\d\d(?!\d)|\d{{1,2}}[- ]{_MONTH}([- ,]|$)|([a-z]+, )?{_MONTH}[- ]\d",
    re.IGNORECASE,
)

_WITH_UNIT = re.compile(
    r"[-+]?\d+([.,]\d+)? ?(°[CF]?|[mμnkc]?[gmLl]|[kMG]?Pa|[mk]?[VW]|Hz|mol|ppm|rpm|r|min|h|s|d"
    r"|度|元|万元|天|小时|分钟|秒|克|千克|公斤|吨|米|岁)[23]?(/\w{1,4})?"
)
_BELOW_LIMIT = re.compile(r"[<≤＜].*\d|未检出|未检测到|n\.?d\.?|bdl|<?lo[dq]|痕量|trace", re.IGNORECASE)


def number(word: str, decimal: str) -> float:
    """The value of `1.5e3`, `1 234,5`, `12%`, `(7)` or `¥40`; NaN if the word is no number under that mark."""
    if decimal == "." and _PLAIN.fullmatch(word):
        return float(word)
    if len(word) > 40:
        return nan
    word = unicodedata.normalize("NFKC", word).replace("−", "-").replace("’", "'")
    if word[:1] + word[-1:] == "()":
        word = "-" + word[1:-1]
    match = _DRESSED.fullmatch(word)
    if not match or (match[1] and match[2]) or not _DIGITS[decimal].fullmatch(match[3]):
        return nan
    digits = re.sub(rf"[^\d{decimal}]", "", match[3]).replace(",", ".")
    # Shifting the exponent, not dividing, gives 12.3% the very float that a spreadsheet stores.
    return float(f"{match[1]}{match[2]}{digits}e{int(match[4] or 0) - 2 * bool(match[5])}")


def decimal_marks(words: Iterable[str]) -> set[str]:
    """The marks that some word proves: `1,5` proves the comma; `1,234` proves nothing."""
    marks = set()
    for word in words:
        if "," in word or ("." in word and "." not in marks):
            readable = [mark for mark in ".," if (value := number(word, mark)) == value]
            if len(readable) == 1:
                marks.add(readable[0])
    return marks


def is_missing_number(word: str) -> bool:
    return bool(_MISSING_NUMBER.fullmatch(word))


def is_date(word: str) -> bool:
    return bool(_DATE.match(word))


def has_unit(word: str) -> bool:
    return bool(_WITH_UNIT.fullmatch(unicodedata.normalize("NFKC", word)))


def mend_for(word: str) -> str | None:
    """For a word among numbers that should not simply be deleted."""
    if _BELOW_LIMIT.fullmatch(word):
        return "If it means below the detection limit, write a number for it, such as half that limit."
    return "Write the number alone, and the unit in the header." if has_unit(word) else None


def spell(value: float) -> str:
    """A number as a label or a name: 2, not 2.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def plain(name: str) -> str:
    """Equal for names that differ only in blanks, character width, composed accents or a final full stop."""
    return "".join(unicodedata.normalize("NFKC", name).split()).rstrip(".。") or name


def fold(name: str) -> str:
    """Likewise, and also in letter case."""
    return plain(name).casefold()
