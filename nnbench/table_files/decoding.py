"""Decodes a file's bytes to text, and finds the encoding where none is given."""

import locale
import re
import sys
from contextlib import suppress

from nnbench.errors import UserError

# Windows-1252 can be read as GBK too: "°C" gives a rare character, and "Größe" a single one inside a Latin word.
_USUAL_CHINESE_CHARACTER = re.compile(rb"(?<![A-Za-z])[\xa1-\xfe]{2}|[\xa1-\xfe]{2}(?![A-Za-z])")


def decode(raw: bytes, encoding: str | None = None, likely: str | None = None) -> tuple[str, str]:
    """Return the text of a table or a config, and the encoding that it was read in.

    Without `encoding`, valid UTF-8 is UTF-8, however odd its words. Other bytes are in one of the usual encodings or,
    if a `likely` one is named, in that or in UTF-16.
    """
    with suppress(UnicodeError):
        return raw.decode(encoding or "utf-8").removeprefix("\ufeff"), (encoding or "utf-8").lower()
    if encoding is None:
        from charset_normalizer import from_bytes

        candidates, most_mess = (["utf_16", likely], 1.0) if likely else (_candidates(raw), 0.2)
        # A config may name the encoding of its table, which is not its own: hence no preemptive behaviour.
        if best := from_bytes(raw, cp_isolation=candidates, threshold=most_mess, preemptive_behaviour=False).best():
            return str(best), best.encoding
    fault = f"is not text in {encoding}" if encoding else "does not show in which encoding it is"
    raise UserError(f"{fault}. Save it as UTF-8, or give a table's `encoding`.")


def _candidates(raw: bytes) -> list[str]:
    """Return the encodings that these bytes may be in. Excel saves in the system's code page, where there is one."""
    code_page = locale.getencoding() if sys.platform == "win32" else "cp1252"
    if _USUAL_CHINESE_CHARACTER.search(raw):
        return ["utf_16", "gb18030", code_page]
    return ["utf_16", "cp1252" if code_page in ("cp936", "cp65001") else code_page]
