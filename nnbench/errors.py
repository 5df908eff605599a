"""Defines the error that a user can mend, and the phrases that its messages share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

Say = Callable[[str], None]  # tells the user a note


class UserError(ValueError):
    """An error in the user's input. Its message names the cause and the remedy, and is shown without a traceback."""


class UnknownKeyError(UserError):
    """An entry of a config has a key that is not valid there."""


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put a file's or an entry's name before any user's error raised inside."""
    try:
        yield
    except UserError as error:
        raise type(error)(f"{place}: {error}") from None


def listing(items: Iterable[object], most: int = 30) -> str:
    """Join the first `most` items with commas, and say how many more there are."""
    words = [str(item) for item in items]
    more = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def plural(count: int, noun: str) -> str:
    """Return the count with its noun, such as "1 run" or "1,200 runs"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def suggest(given: str, valid: Iterable[str]) -> str:
    """Return a sentence that suggests the nearest valid word or, if none is near, lists the valid ones."""
    by_lower_case = {word.lower(): word for word in valid}
    if nearest := get_close_matches(given.lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Choose from: {listing(by_lower_case.values())}."
