"""Defines the base class of everything that a config sets: validated, frozen, and with errors in plain words."""

import json
import re
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from nnbench.errors import UnknownKeyError, UserError, suggest

_SCIENTIFIC_WHOLE = re.compile(r"\d{1,9}(\.\d{0,9})?[eE]\+?\d{1,2}")


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _read_scientific_counts(cls, given: Any) -> Any:
        """Let a count be written as `1e4`, which pydantic would refuse."""
        if not isinstance(given, dict):
            return given
        fields = cls.model_fields
        scientific = [key for key, value in given.items() if key in fields and _SCIENTIFIC_WHOLE.fullmatch(str(value))]
        return given | {key: float(given[key]) for key in scientific if _holds_int(fields[key].annotation)}

    @classmethod
    def parse(cls, given: object, place: str = "") -> Self:
        """Validate `given`, which stands under the key `place` in a config."""
        prefix = f"{place}." if place else ""
        if not isinstance(given, dict):
            example = next(iter(cls.model_fields))
            raise UserError(f"{place} is {given}, but should hold keys and values, as in {{{example}: ...}}.")
        known = cls.model_fields
        for key in given:
            if key not in known:
                raise UnknownKeyError(f"unknown key '{prefix}{key}'. {suggest(str(key), known)}")
        try:
            return cls.model_validate(given)
        except ValidationError as invalid:
            raise UserError(_explain(invalid, given, place)) from None


def _holds_int(annotation: Any) -> bool:
    """Return whether the type is `int`, or has `int` as a direct argument, as `int | None` does."""
    return annotation is int or int in get_args(annotation)


def _explain(invalid: ValidationError, given: dict[str, Any], place: str) -> str:
    """Put pydantic's first error into a plain sentence that names the key, its value and what would be valid."""
    errors = invalid.errors()
    if isinstance(inner := errors[0].get("ctx", {}).get("error"), UserError):
        return str(inner)
    key = errors[0]["loc"][:1]
    reasons = dict.fromkeys(
        re.sub(r"^(Value error, |Input |\w+ (?=should))|, (unable to|got a).*| after validation.*", "", e["msg"])
        for e in errors
        if e["loc"][:1] == key
    )
    name = ".".join(filter(None, [place, *map(str, key)]))
    if errors[0]["type"] == "missing" and len(errors[0]["loc"]) == 1:
        return f"{name} is missing. Give it a value."
    if not key:
        return f"{name}: {' or '.join(reasons)}.".removeprefix(": ")
    value = given.get(str(key[0]))
    shown = "empty" if value is None else str(value).replace("'", "")[:60]
    return f"{name} is {shown}, but {' or '.join(reasons)}."


def as_list(value: Any) -> Any:
    """Wrap a single item in a list, so that a config may leave out the brackets. None stays None."""
    return value if value is None or isinstance(value, list | tuple) else [value]


def _ascending(ends: tuple[float, float]) -> tuple[float, float]:
    """Return the range unchanged. Raise ValueError unless low is below high, and both are within ±1e100."""
    if not -1e100 <= ends[0] < ends[1] <= 1e100:
        raise ValueError("should be [low, high] with low below high")
    return ends


def _pair(given: Any) -> Any:
    """Return the value unchanged. Raise ValueError unless it is a list or tuple of two items."""
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ValueError("should be [low, high]")
    return given


Range = Annotated[tuple[float, float], BeforeValidator(_pair), AfterValidator(_ascending)]


def option_rows(kind: type[BaseModel]) -> list[tuple[str, str, str]]:
    """Return each option's name, its default as YAML, and its meaning with its choices."""
    rows = []
    for name, field in kind.model_fields.items():
        default = "required" if field.is_required() else as_typed(field.get_default(call_default_factory=True))
        annotations = [field.annotation, *get_args(field.annotation)]
        choices = [
            str(choice)
            for annotation in annotations
            if get_origin(annotation) is Literal
            for choice in get_args(annotation)
        ]
        meaning = (field.description or "") + (f" ({' or '.join(choices)})" if 1 < len(choices) < 5 else "")
        rows.append((name, default, meaning))
    return rows


def as_typed(value: object) -> str:
    """Return a value as one would type it in a config."""
    if isinstance(value, float) and abs(value) >= 1e6 and float(short := f"{value:g}") == value:
        return short.replace("e+0", "e").replace("e+", "e")
    return json.dumps(value, ensure_ascii=False, default=str).replace('"', "")
