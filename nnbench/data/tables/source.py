"""A config's entry for a table. Kept apart from the reader, which is slow to import."""

from typing import Any, Literal

from pydantic import Field, field_validator

from nnbench.data.dataset import Kind
from nnbench.data.tables.reading import Names, Reading


class TableSource(Reading):
    file: str = Field(description="CSV, TSV, blank-separated text, xlsx, xls or mat; relative to the config")
    target: Names | None = Field(None, description="the column or columns to predict; never guessed")
    inputs: Names | None = Field(None, description="if empty, all others but ids, dates and free text")
    ignore: Names | None = Field(None, description="columns to leave out")
    categorical: Names | None = Field(None, description="inputs whose numbers are labels, to be one-hot coded")
    task: Kind | None = Field(None, description="needed where the target's numbers may be classes")
    letter_case: Literal["ignore", "keep"] | None = Field(None, description="are the labels Yes and yes one?")
    time: Literal[False] | Names | None = Field(
        None, description="the column or columns of the date, or false if the rows have none; found if empty"
    )
    totals: Literal["drop", "keep"] | None = Field(None, description="what to do with rows that look like totals")
    test_file: str | None = Field(None, description="a second table that holds the test rows")
    test_sheet: str | None = Field(None, description="its sheet; alone, another sheet of `file`")
    test_variables: Names | None = Field(None, description="of a .mat file: the test inputs, then the test target")

    @field_validator("time", mode="before")
    @classmethod
    def _read_false(cls, time: Any) -> Any:
        return False if str(time).lower() in ("false", "['false']") else time
