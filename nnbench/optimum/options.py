"""These are the options of `nnbench optimize`, which are also the keys under a config's `optimize`."""

import re
from math import isfinite
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from nnbench.data.dataset import Dataset
from nnbench.errors import UserError
from nnbench.options import Options, as_list

Texts = Annotated[list[str], BeforeValidator(lambda given: as_list(given) or [])]

_ASSIGNMENT = re.compile(r"(.+)[=＝](.+)", re.DOTALL)
_EXAMPLES = {"fix": "age=28", "range": "water=150:180", "sum": "A,B,C=100", "step": "time=0.5"}


class SettingsOptions(Options):
    maximize: Texts = Field([], description="a target, a class or an input to make as high as possible")
    minimize: Texts = Field([], description="likewise, as low as possible; two goals in all give a trade-off")
    fix: dict[str, str] = Field({}, description="inputs to hold at a value or a label")
    range: dict[str, tuple[float | None, float | None]] = Field(
        {}, description="the lowest and highest value of inputs, in place of those in the table"
    )
    require: Texts = Field([], description="limits on targets, classes, inputs or their sums, as in `a+b<=5`")
    sum: dict[str, float] = Field({}, description="inputs that must add up to a total, as in `A,B,C=100`")
    step: dict[str, Annotated[float, Field(ge=0)]] = Field(
        {}, description="inputs that take only multiples of a step; 0 frees one whose values are all whole"
    )
    anywhere: bool = Field(False, description="search the whole box of the inputs' ranges, without caution")
    count: int | None = Field(None, ge=1, le=50, description="the most settings to give; 5, or 7 for a trade-off")
    interval: float | None = Field(None, gt=0, lt=1, description="the level of the intervals; 0.9 if empty")

    @model_validator(mode="before")
    @classmethod
    def _move_limits_on_sums(cls, given: Any) -> Any:
        """Read `sum: a,b<=10` as `require: a+b<=10`."""
        texts = given.get("sum") if isinstance(given, dict) else None
        if not texts or isinstance(texts, dict):
            return given
        texts = as_list(texts) or []
        limits = [text for text in texts if re.search("[<>＜＞≤≥]", str(text))]
        required = [*(as_list(given.get("require")) or []), *(re.sub("[,，]", "+", text) for text in limits)]
        return given | {"sum": [text for text in texts if text not in limits], "require": required}

    def with_column_names(self, names: object, data: Dataset) -> Self:
        """Replace the `names` that a report gives to columns and classes by those of the table."""
        if not isinstance(names, dict):
            return self
        in_table = {name for column in data.columns for name in (column.name, *(column.labels or ()))}
        originals = {shown: name for name, shown in names.items() if name in in_table and shown not in in_table}
        if not originals:
            return self
        anyone = "|".join(map(re.escape, sorted(originals, key=len, reverse=True)))
        pattern = re.compile(rf"(?:^|(?<=[,，+=]))\s*({anyone})\s*(?=$|[,，+<>＜＞≤≥=])")

        def renamed(text: str) -> str:
            return pattern.sub(lambda match: originals[match[1]], text)

        changes: dict[str, Any] = {
            key: [*map(renamed, getattr(self, key))] for key in ("maximize", "minimize", "require")
        }
        for key in ("fix", "range", "sum", "step"):
            changes[key] = {renamed(name): value for name, value in getattr(self, key).items()}
        changes["fix"] = {name: originals.get(value, value) for name, value in changes["fix"].items()}
        return self.model_copy(update=changes)

    @field_validator("fix", "range", "sum", "step", mode="before")
    @classmethod
    def _read_assignments(cls, given: Any, field: ValidationInfo) -> Any:
        """Read a mapping, or texts such as `age=28` as they are typed on the command line, into values by name."""
        key = str(field.field_name)
        read: Any = {"fix": str, "range": _ends}.get(key, read_number)
        values = {}
        for name, value in given.items() if isinstance(given, dict) else _assignments(key, as_list(given) or []):
            try:
                if value is None:
                    raise ValueError
                values[str(name)] = read(value)
            except ValueError:
                raise UserError(f"{key}: cannot read '{name}={value}'. Write it as in {_EXAMPLES[key]}.") from None
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Refuse no goal or more than two, a trade-off with a `count` of 1, and a range that runs backwards."""
        goals = len(self.maximize) + len(self.minimize)
        if not goals:
            raise UserError("name what to improve, with `maximize` or `minimize` (--maximize, --minimize).")
        if goals > 2:
            raise UserError(f"{goals} goals are too many. Keep two, and set limits on the others with `require`.")
        if goals == 2 and self.count == 1:
            raise UserError("a trade-off has two ends. Set `count` to 2 or more.")
        for name, (low, high) in self.range.items():
            if low is not None and high is not None and low > high:
                raise UserError(f"range: '{name}' runs from {low:g} down to {high:g}. Give the lower end first.")
        return self


def read_number(given: object) -> float:
    """Read a finite number as a table's cell is read, so that 12% means the same in both. Else raise ValueError."""
    from nnbench.table_files.cells import any_number

    value = any_number(str(given).strip())
    if not isfinite(value):
        raise ValueError(f"'{given}' is no number")
    return value


def _assignments(key: str, texts: list[Any]) -> list[tuple[str, str]]:
    """Split texts such as `age=28` into pairs of name and value. Refuse any other text, and a repeated name."""
    values: dict[str, str] = {}
    for text in texts:
        if not (match := _ASSIGNMENT.fullmatch(str(text))):
            raise UserError(f"{key}: cannot read '{text}'. Write it as in {_EXAMPLES[key]}.")
        if (name := match[1].strip()) in values:
            raise UserError(f"{key}: '{name}' is given twice. Keep one.")
        values[name] = match[2].strip()
    return list(values.items())


def _ends(given: Any) -> tuple[float | None, ...]:
    """Read the two ends of a range from `10:20` or [10, 20]. An end that is left open becomes None."""
    ends = given if isinstance(given, list | tuple) else re.split("[:：]", str(given))
    if len(ends) != 2:
        raise ValueError("a range has two ends")
    return tuple(None if end is None or not str(end).strip() else read_number(end) for end in ends)
