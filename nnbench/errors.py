"""The error that a user can mend, and the phrases that its messages share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

Say = Callable[[str], None]  # tells the user a note


class UserError(ValueError):
    """Bad input. The message names the cause and the mend, and is shown without a traceback."""


class UnknownKeyError(UserError):
    """A key that the entry it stands in does not have."""


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put a file's or an entry's name before any user's error raised inside."""
    try:
        yield
    except UserError as error:
        raise type(error)(f"{place}: {error}") from None


def listing(items: Iterable[object], most: int = 30) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def suggest(given: str, valid: Iterable[str]) -> str:
    """A sentence with the nearest valid word or, if none is near, with all of them."""
    by_lower_case = {word.lower(): word for word in valid}
    if nearest := get_close_matches(given.lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Choose from: {listing(by_lower_case.values())}."
