"""The command `init`: the example configs, or a starter config for a user's table."""

import json
from math import sqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

import nnbench
from nnbench import files
from nnbench.cli import terminal
from nnbench.errors import UserError, listing, plural
from nnbench.report.escape import one_line
from nnbench.report.wording import Words

if TYPE_CHECKING:
    from nnbench.data.dataset import Dataset
    from nnbench.data.tables.training_rows import Loaded

FOLDER = Path("configs")
SCHEMA = "nnbench.schema.json"
_SCHEMA_LINE = f"# yaml-language-server: $schema={SCHEMA}"


def shipped_folder() -> Path:
    """Inside the package when it is installed from a wheel, and beside it in a checkout."""
    package = Path(nnbench.__file__).parent
    return package / "configs" if (package / "configs").is_dir() else package.parent / "configs"


def write_examples() -> None:
    shipped = sorted([*shipped_folder().glob("*.yaml"), shipped_folder() / SCHEMA])
    kept = [path.name for path in shipped if not _copy(path)]
    if kept:
        terminal.say(f"already there, and left as they are: {listing(kept)}")
    terminal.say(
        f"Wrote {plural(len(shipped) - len(kept), 'file')} into {FOLDER}. Next: nnbench run {FOLDER / 'ipso.yaml'}",
        "",
    )


def _copy(path: Path) -> bool:
    if (FOLDER / path.name).exists():
        return False
    files.write(FOLDER / path.name, path.read_bytes())
    return True


def write_starter(table: Path, options: dict[str, Any]) -> None:
    from nnbench.data.tables.keys import TableSource
    from nnbench.data.tables.training_rows import load_table

    config = FOLDER / f"{table.stem}.yaml"
    if config.exists():
        raise UserError(f"{config} exists, and init overwrites nothing. Edit it, or delete it first.")
    group = options.pop("group", None)
    group = False if str(group).lower() == "false" else group
    source = TableSource.parse({"file": str(table), **options})
    loaded = load_table(source, Path(), guess_task=True, group=group)
    data = loaded.data
    terminal.show_roles(f"{table}: {plural(data.rows, 'row')}, {data.kind}", loaded.roles)
    given = source.model_dump(exclude_unset=True, exclude={"file", "ignore"})
    guessed = {key: value for key, value in loaded.keys.items() if key not in (*given, "inputs")}
    terminal.say(
        "read with " + "; ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in guessed.items())
    )
    for note in loaded.notes:
        terminal.say(Words().note(note))
    if (
        data.kind == "classification"
        and "task" not in options
        and all(label.lstrip("-").isdecimal() for label in data.targets[0].labels or ())
    ):
        terminal.say("the target's numbers are taken for classes; if they are amounts, set `task: regression`")
    files.write(config, _starter(table, given | loaded.keys, loaded, group))
    _copy(shipped_folder() / SCHEMA)
    quoted = f'"{config}"' if " " in str(config) else config
    terminal.say(f"Wrote {config}. Check it, then: nnbench run {quoted}", "")


def _starter(table: Path, keys: dict[str, Any], loaded: "Loaded", group: str | bool | None) -> str:
    data = loaded.data
    file = table.as_posix() if table.is_absolute() else files.way_between(FOLDER, table)
    entry = {"file": file} | keys
    roles = [
        f"#   {one_line(name)}: {one_line(role)}"
        for name, role in loaded.roles
        if len(loaded.roles) <= 40 or role != "input: number"
    ]
    block = "".join(
        yaml.safe_dump(
            {key: value},
            allow_unicode=True,
            default_flow_style=None if isinstance(value, list) else False,
            width=100,
        )
        for key, value in entry.items()
    )
    lines = [
        _SCHEMA_LINE,
        f"# {one_line(table.name)} was read as {plural(data.rows, 'row')}. Correct below what is wrong.",
        *roles,
        "dataset:",
        *(f"  {line}" for line in block.splitlines()),
        "",
        "# For a time series add `shuffle: false`, which tests on later rows than the network learnt from.",
        f"split: {_with_group(_split(data), data.group.name if data.group else group)}",
        "",
        *_study(data),
    ]
    return "\n".join(lines) + "\n"


def _with_group(split: str, group: str | bool | None) -> str:
    return split if group is None else split.replace("}", f", group: {json.dumps(group, ensure_ascii=False)}}}", 1)


def _is_truth_table(data: "Dataset") -> bool:
    """Every combination of two-valued inputs once, with a class: there are no other rows to generalise to."""
    if data.kind != "classification" or data.rows != 2 ** len(data.inputs):
        return False
    columns = [column.values.tolist() for column in data.inputs]
    return all(len(set(values)) == 2 for values in columns) and len(set(zip(*columns, strict=True))) == data.rows


def _split(data: "Dataset") -> str:
    from nnbench.data.split import Split, for_few_rows

    if _is_truth_table(data):
        return "{test: 0, validation: 0}  # a truth table: all rows train"
    try:
        Split.parse({}).check(data)
    except UserError:
        return f"{for_few_rows(data)}  # too few rows to hold out 15% twice"
    return "{test: 0.15, validation: 0.15}"


def _study(data: "Dataset") -> list[str]:
    from nnbench.models.network.layout import Network
    from nnbench.optimizers.registry import strong_baseline

    # The literature's rule of thumb, but not many more weights than rows.
    hidden = round(sqrt(data.input_width + data.output_width)) + 3
    hidden = max(2 if data.rows < 20 else 3, min(hidden, 12, data.rows // (data.input_width + data.output_width)))
    network = Network(data.input_width, (hidden,), data.output_width)
    large = data.rows * network.dim > 3_000_000
    evaluations = 3_000 if large else 10_000
    return [
        "algorithms:",
        f"  - {strong_baseline(network, data.rows, evaluations)}  # a strong baseline",
        "  - {name: bp, label: multistart-bp, restarts: true}  # the control that a hybrid must beat",
        "  - pso-bp",
        "  - ga-bp",
        "  - gsa-bp",
        "",
        f"network: {{hidden: {hidden}}}",
        f"budget: {{evaluations: {evaluations}}}  # the same cost for every algorithm",
        f"seeds: {10 if large else 30}",
    ]
