"""Fills the docs' generated blocks from the code and, after `make reproduce studies`, from results/."""

import inspect
import re
import shutil
from pathlib import Path

import pandas as pd

from nnbench import limits
from nnbench.config import schema
from nnbench.config.json_schema import schema_text
from nnbench.config.published import PublishedFigures, PublishedSetUp
from nnbench.data import builtin
from nnbench.data.split import Split
from nnbench.network.options import NetworkOptions
from nnbench.optimizers.registry import BUILT_IN
from nnbench.options import option_rows
from nnbench.report.numbers import count, figure
from nnbench.search.budget import Budget
from nnbench.table_files.keys import TableSource

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(<!-- (code|results): (\w+)([^>]*)-->\n).*?(<!-- end -->)", re.DOTALL)
KEYS = {
    kind.__name__: kind for kind in (Split, TableSource, PublishedFigures, PublishedSetUp, Budget, NetworkOptions)
} | vars(schema)


def table(header, rows):
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *rows))


def options(kind):
    rows = [(f"`{key}`", "" if default == "null" else default, meaning) for key, default, meaning in option_rows(kind)]
    return table(["key", "default", "meaning"], rows) if rows else ""


def keys(name):
    return options(KEYS[name])


def algorithms():
    sections = []
    for kind in BUILT_IN:
        text = "\n\n".join(" ".join(paragraph.split()) for paragraph in inspect.getdoc(kind).split("\n\n"))
        also = f" Also called {', '.join(f'`{alias}`' for alias in kind.aliases)}." if kind.aliases else ""
        if departures := kind.about.departures:
            also += f"\n\nDepartures: {departures.en}"
        sections.append(f"### {kind.name}\n\n{text}{also}\n\n{options(kind)}")
    return "\n".join(sections)


def datasets():
    rows = [
        (f"`{name}`", inspect.getdoc(kind), "; ".join(f"`{k}: {d}`, {m}" for k, d, m in option_rows(kind)))
        for name, kind in builtin.BUILT_IN.items()
    ]
    return table(["name", "what it is", "options"], rows)


def size_limits():
    found = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    return table(["what", "at most"], [(limit.what, f"{limit.most:,}") for limit in found])


def stored(study, name):
    (path,) = ROOT.glob(f"results/*/{study}/{name}.csv")
    return pd.read_csv(path, dtype={"published": str})


def summary(study, *columns):
    frame = stored(study, "summary")
    labels = ["dataset"] * (frame["dataset"].nunique() > 1) + ["algorithm"]
    rows = []
    for _, row in frame.iterrows():
        cells = [count(row[c]) if c in ("hidden", "evaluations") else figure(row[c], 3) for c in columns]
        rows.append([*(row[label].upper() if "published_mean" in row else row[label] for label in labels), *cells])
        if pd.notna(row.get("published_mean")):
            rows.append(
                ["*the paper*", *(f"*{row[k]:.3g}*" if (k := f"published_{c}") in row else "" for c in columns)]
            )
    return table([*labels, *(column.replace("hidden", "units") for column in columns)], rows)


def claims(study, by="algorithm"):
    rows = []
    for row in stored(study, "claims").itertuples():
        ours, low, high = (count(x) if row.figure == "steps" else figure(x) for x in (row.ours, row.low, row.high))
        basis = f"{low} to {high}" if low else f"{row.reached:.0f} of {row.runs:.0f} runs reach it"
        rows.append([getattr(row, by), row.figure, row.published, ours, basis, row.verdict])
    return table(
        [by.replace("dataset", "function"), "figure", "published", "ours", "95% interval, or runs", "ours is"], rows
    )


def bias(study):
    rows = [[r.algorithm, figure(r.ratio, 2), figure(r.median_ratio, 2)] for r in stored(study, "bias").itertuples()]
    return table(["algorithm", "shifted over unshifted mean error", "the same of the medians"], rows)


def ranks(study):
    frame = stored(study, "ranks")
    rows = [[r.algorithm, f"{r.mean_rank:.1f}", f"{r.wins} / {r.ties} / {r.losses}"] for r in frame.itertuples()]
    return table(["algorithm", "mean rank", "wins / ties / losses"], rows)


def current(kinds=("code", "results")):
    """Each generated file with the content that it should have."""

    def fill(block):
        return block[1] + globals()[block[3]](*block[4].split()) + block[5] if block[2] in kinds else block[0]

    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    contents = {page: BLOCK.sub(fill, page.read_text(encoding="utf-8")) for page in pages}
    return contents | {ROOT / "configs" / "nnbench.schema.json": schema_text()}


def outdated(kinds=("code", "results")):
    return {path: text for path, text in current(kinds).items() if path.read_text(encoding="utf-8") != text}


if __name__ == "__main__":
    kinds = ["code", "results"] if (ROOT / "results" / "studies").is_dir() else ["code"]
    for path, text in outdated(kinds).items():
        path.write_text(text, encoding="utf-8", newline="\n")
    if "results" in kinds:
        shutil.copyfile(ROOT / "results/studies/beyond/figures/size.span-1.png", ROOT / "docs/images/size.png")
