"""Bytes to text."""

from contextlib import suppress

from nnbench.errors import UserError

_USUAL = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(raw: bytes, encoding: str | None = None, likely: str | None = None) -> tuple[str, str]:
    """The text of a table or a config, and the encoding that it was read in.

    Without `encoding` it is found among the usual ones, or among Unicode's and the `likely` one, however odd its text.
    """
    from charset_normalizer import from_bytes

    if encoding is None:
        candidates, mess = (["utf_8", "utf_16", likely], 1.0) if likely else (_USUAL, 0.2)
        # A config may name the encoding of its table, which is not its own: hence no preemptive behaviour.
        best = from_bytes(raw, cp_isolation=candidates, threshold=mess, preemptive_behaviour=False).best()
        encoding = best.encoding if best else None
    if encoding:
        with suppress(UnicodeError):
            return raw.decode(encoding).removeprefix("\ufeff"), encoding.lower()
    raise UserError(f"is not text in {encoding or 'a known encoding'}. Save it as UTF-8, or give a table's `encoding`.")
