"""Writes the sheets of constants. They are laid out for an appendix, and the formulas read these very cells."""

from collections import Counter
from dataclasses import dataclass

from xlsxwriter import Workbook

from nnbench.export.about import ModelDescription
from nnbench.export.formulas import EXCEL, name_of
from nnbench.export.plain import Basis, Feed, Input, PlainMember
from nnbench.export.workbook.listing import Listing, SheetRange

LABEL, CODE, NUMBER, KEY = range(4)  # the columns of a table of labels
CLASS_NAME, DECISION_WEIGHT = 0, 2  # those of the table of classes


@dataclass(frozen=True)
class Constants:
    """The places in the workbook of a model's weights, scaling constants and labels."""

    layers: list[list[SheetRange]]  # for each member; a kernel's points and then its lengths stand in place of a layer
    class_weights: list[SheetRange]  # for each member
    steps: list[list[dict[str, str]]]  # for each member, for its inputs and then its targets: each constant's cell
    labels: list[SheetRange]  # for each input
    gap_words: list[SheetRange]  # likewise
    gap_numbers: SheetRange
    classes: SheetRange

    @classmethod
    def write(cls, book: Workbook, about: ModelDescription) -> "Constants":
        """Write the sheets of weights, scaling and labels, and return where everything stands."""
        say, plain = about.say, about.plain
        notes = [*about.summary(), *say("reference_notes" if about.reference else "weights_notes").splitlines()]
        weights, layers, class_weights = Listing(book, say("sheet_weights"), notes, "0.000000"), [], []
        for number, member in enumerate(plain.members, start=1):
            layers.append(_layers(weights, about, member, number))
            rows = list(zip(output_names(about, member), member.class_weights, strict=False))
            class_weights.append(
                weights.table(say("class_weights", number=number), [say("class"), say("weight")], rows)
            )
        steps = _steps(book, about)
        words = Listing(book, say("sheet_labels"), [say("labels_note")])
        labels = [_labels(words, about, each) for each in plain.inputs]
        classes = zip(map(about.name, plain.classes), plain.classes, plain.decision_weights, strict=True)
        header = [say("class"), say("label_column"), say("decision_weight")]
        class_table = words.table(say("classes"), header, list(classes))
        gap_numbers = words.table(say("gap_numbers"), [say("number_column")], [[each] for each in plain.gap_numbers])
        return cls(layers, class_weights, steps, labels, _gap_words(words, about), gap_numbers, class_table)


def feed_name(about: ModelDescription, feed: Feed) -> str:
    """Return the shown name of a network's input: its column's, or "column = label" for one label."""
    name = about.name(about.plain.inputs[feed.column - 1].name)
    return name if feed.label is None else f"{name} = {feed.label}"


def output_names(about: ModelDescription, member: PlainMember) -> list[str]:
    """Return the shown name of each of a member's outputs, which are its classes or the targets."""
    names = [about.plain.classes[place - 1] for place in member.classes] or about.plain.targets
    return [about.name(name) for name in names]


def terms_of(products: Basis, inputs: list[str]) -> list[list[str]]:
    """Return the one or two of these inputs that each term of a polynomial multiplies."""
    pairs = zip(products.constants["first"].tolist(), products.constants["second"].tolist(), strict=True)
    return [[inputs[place - 1] for place in pair if place <= len(inputs)] for pair in pairs]


def _layers(listing: Listing, about: ModelDescription, member: PlainMember, number: int) -> list[SheetRange]:
    """Write a member's tables of weights, and return where they stand.

    A hidden unit is a row. An output is a column, so that its table fits a page.
    """
    say, tables = about.say, []
    sources = [feed_name(about, feed) for feed in member.feeds]
    basis, curves = member.basis, about.plain.curves
    if basis and basis.kernel:
        points = [say("point", number=n) for n in range(1, len(basis.constants["points"]) + 1)]
        rows = [[name, *point] for name, point in zip(points, basis.constants["points"].tolist(), strict=True)]
        title = say("points", formula=EXCEL.write(curves[basis.kernel], "s"))
        tables.append(listing.table(title, ["", *sources], [*rows, [say("length"), *basis.constants["lengths"]]]))
        sources = points
    elif basis:
        sources = [" × ".join(term) for term in terms_of(basis, sources)]
    for depth, layer in enumerate(member.layers[:-1], start=1):
        formula = EXCEL.write(curves[str(member.activation)], "s")
        units = [f"h{depth}.{unit}" for unit in range(1, len(layer) + 1)]
        rows = [[unit, *weights] for unit, weights in zip(units, layer.tolist(), strict=True)]
        title = say("hidden_layer", number=number, depth=depth, formula=formula)
        tables.append(listing.table(title, [say("unit"), *sources, say("bias")], rows))
        sources = units
    by_source = zip([*sources, say("bias")], member.layers[-1].T.tolist(), strict=True)
    kind = "numbers" if not member.classes else "softmax" if member.softmax else "projection"
    title = say(f"output_layer.{kind}", member=about.member_name(number))
    header = [say("from"), *output_names(about, member)]
    return [*tables, listing.table(title, header, [[source, *weights] for source, weights in by_source])]


def _steps(book: Workbook, about: ModelDescription) -> list[list[dict[str, str]]]:
    """Write the sheet of scaling, and return the address of each constant by member, row and name.

    Each input and target of a member has a row, with its steps' constants and then the order of those steps.
    """
    say, plain = about.say, about.plain
    formulas = [f"{name_of(step)}: {EXCEL.write_step(step, 'x')}" for step in plain.kinds_of_step]
    listing = Listing(book, say("sheet_scaling"), [*say("scaling_notes").splitlines(), *formulas])
    fields = [name for step in plain.kinds_of_step for name in vars(step)]
    places = []
    for number, member in enumerate(plain.members, start=1):
        chains = [(feed_name(about, feed), feed.steps) for feed in member.feeds]
        targets = [say("output", name=name) for name in output_names(about, member)]
        chains += zip(targets, member.targets, strict=False)
        rows = []
        for name, steps in chains:
            constants = {field: value for step in steps for field, value in vars(step).items()}
            rows.append([name, *map(constants.get, fields), ", ".join(map(name_of, steps))])
        table = listing.table(about.member_name(number), [say("column"), *fields, say("steps")], rows)
        places.append([{field: table.at(row, k) for k, field in enumerate(fields, 1)} for row in range(len(rows))])
    listing.widen(len(fields) + 1, 40)
    return places


def _labels(listing: Listing, about: ModelDescription, column: Input) -> SheetRange:
    """Write the table of an input's labels, each with its code, its number and its key.

    A label's key is how it reads without blanks and capitals, if no other label reads the same.
    """
    keys = [label.replace(" ", "").lower() for label in column.labels]
    counts = Counter(keys)
    rows = [
        [label, code, value, key if counts[key] == 1 else None]
        for code, (label, value, key) in enumerate(zip(column.labels, column.values, keys, strict=True), start=1)
    ]
    header = [about.say(f"{key}_column") for key in ("label", "code", "number", "key")]
    return listing.table(about.say("labels_of", name=about.name(column.name)), header, rows)


def _gap_words(listing: Listing, about: ModelDescription) -> list[SheetRange]:
    """Write the words that mean no value, and return each input's table. Inputs with the same words share one."""
    tables: dict[tuple[str, ...], SheetRange] = {}
    for column in about.plain.inputs:
        if (words := tuple(column.gaps)) not in tables:
            title = about.say("gap_words_in" if tables else "gap_words", name=about.name(column.name))
            tables[words] = listing.table(title, [about.say("word")], [[word] for word in words])
    return [tables[tuple(column.gaps)] for column in about.plain.inputs]
