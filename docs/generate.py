"""Fills the docs' generated blocks from the code and, after `make reproduce studies`, from results/."""

import inspect
import re
import shutil
from itertools import groupby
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
SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
KEYS = {
    kind.__name__: kind for kind in (Split, TableSource, PublishedFigures, PublishedSetUp, Budget, NetworkOptions)
} | vars(schema)


def table(header, rows):
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *rows))


def named(key, default):
    return f"`{key}`" if default in ("null", "[]", "{}") or "=" in default else f"`{key}` ({default})"


def keys(name):
    """Neighbours with one default and one meaning share a row."""
    rows = [
        (", ".join(named(key, default) for key, _, _ in alike), meaning)
        for (default, meaning), alike in groupby(option_rows(KEYS[name]), lambda row: row[1:])
    ]
    return table(["key (default)", "meaning"], rows)


def options(kind, earlier):
    """A line for each option. Three or more that an earlier kind has too are only named; `earlier` holds such rows."""
    rows = list(option_rows(kind))
    like = max(earlier, key=lambda name: sum(row in earlier[name] for row in rows), default=None)
    shared = [row for row in rows if row in earlier.get(like, ())]
    lines = [f"{', '.join(f'`{key}`' for key, _, _ in shared)}: as for `{like}`"] if len(shared) >= 3 else []
    for key, default, meaning in rows:
        if len(shared) < 3 or (key, default, meaning) not in shared:
            lines.append(f"{named(key, default)}: {meaning}")
    return lines


def algorithms():
    sections, earlier = [], {}
    for kind in BUILT_IN:
        summary_line, _, details = inspect.getdoc(kind).partition("\n\n")
        source = SENTENCE_END.split(" ".join(details.split()))[0] if kind.about.sources else details
        text = " ".join(f"{summary_line} {source}".split())
        also = f" Also called {', '.join(f'`{alias}`' for alias in kind.aliases)}." if kind.aliases else ""
        lines = "".join(f"- {line}\n" for line in options(kind, earlier))
        sections.append(f"### {kind.name}\n\n{text}{also}\n\n{lines}".rstrip() + "\n")
        earlier[kind.name] = list(option_rows(kind))
    return "\n".join(sections)


def datasets():
    rows, earlier = [], {}
    for name, kind in builtin.BUILT_IN.items():
        rows.append((f"`{name}`", inspect.getdoc(kind), ". ".join(options(kind, earlier))))
        earlier[name] = list(option_rows(kind))
    return table(["name", "what it is", "options (default)"], rows)


def size_limits():
    found = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    return "".join(f"- {limit.most:,} {limit.what}\n" for limit in found)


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


def claims(study):
    """The functions on which our mean is consistent with the published one, or better, or worse."""
    frame = stored(study, "claims")
    rows = [(verdict, ", ".join(f"`{name}`" for name in own["dataset"])) for verdict, own in frame.groupby("verdict")]
    return table(["our mean is", "on"], rows)


def bias(study):
    rows = [[r.algorithm, figure(r.ratio, 2), figure(r.median_ratio, 2)] for r in stored(study, "bias").itertuples()]
    return table(["algorithm", "shifted over unshifted mean error", "the same of the medians"], rows)


def ranks(study):
    ranked = (f"`{r.algorithm}` {r.mean_rank:.1f}" for r in stored(study, "ranks").itertuples())
    return f"The mean ranks are: {', '.join(ranked)}.\n"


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
