"""Words what an export says of its model, in the study's language and with its names."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.errors import listing
from nnbench.export.plain import Input, PlainModel
from nnbench.problems.table.model import TableModel
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.report.escape import one_line
from nnbench.report.numbers import figure
from nnbench.report.wording import Words

_OF_NUMBERS, _OF_CLASSES = (scores.RMSE, scores.MAE, scores.R2), (scores.ACCURACY, scores.BALANCED_ACCURACY, scores.AUC)


@dataclass(frozen=True)
class ModelDescription:
    """A model in plain lists, with the texts that describe it."""

    plain: PlainModel
    origin: dict[str, Any]
    reference: str | None  # its name, if the model is no network

    @classmethod
    def of(cls, model: TableModel) -> "ModelDescription":
        """Return the model in plain lists, with its origin and, if it is no network, its reference model's name."""
        first = model.members[0]
        return cls(PlainModel.of(model), model.origin, None if isinstance(first, NetworkPredictor) else first.reference)

    @cached_property
    def words(self) -> Words:
        """The catalogue in the language, and with the names, of the study that made the model."""
        return Words(self.origin.get("language", "en"), self.origin.get("names") or "")

    def say(self, key: str, /, **facts: Any) -> str:
        """Return the catalogue's text `export.<key>`, filled in with the facts."""
        return self.words(f"export.{key}", **facts)

    def name(self, name: str) -> str:
        """Return the name to show for a column or a class, as the config's `names` has it."""
        return self.words.name(name)

    def summary(self) -> list[str]:
        """Return lines on what the model is, how it was trained, and how good it is. None holds a line break."""
        plain, dataset = self.plain, self.name(self.origin.get("dataset", ""))
        if self.reference:
            text = self.words.reference(self.reference, has_classes=bool(plain.decision_weights))
            lines = [self.say("reference", text=text, dataset=dataset)]
        else:
            lines = [self._networks()]
            if algorithm := self.origin.get("algorithm"):
                lines.append(self.say("trained_on" if dataset else "trained", algorithm=algorithm, dataset=dataset))
        lines += self._accuracy()
        if len(set(plain.decision_weights)) > 1:
            lines.append(self.say("balanced"))
        return [one_line(line) for line in lines]

    def columns(self) -> list[str]:
        """Return lines that list the inputs in their order, and then what is predicted."""
        plain = self.plain
        inputs = [
            f"  {k}. {self._quoted(column.name)}: {self._holds(column)}" for k, column in enumerate(plain.inputs, 1)
        ]
        targets, classes = (listing(map(self._quoted, names)) for names in (plain.targets, plain.classes))
        return [
            self.say("columns"),
            *inputs,
            self.say("predicts_classes" if classes else "predicts", targets=targets, classes=classes),
        ]

    def _networks(self) -> str:
        """Return a sentence on the number of networks and, if they all have one shape, on their layers' sizes."""
        members = self.plain.members
        shapes = {tuple(layer.shape for layer in member.layers) for member in members}
        kind = "one_network" if len(members) == 1 else "committee_of_classes" if self.plain.classes else "committee"
        sizes = self.say("sizes", sizes=[len(members[0].feeds), *map(len, members[0].layers)])
        return self.words.join([self.say(kind, members=len(members)), sizes if len(shapes) == 1 else ""])

    def member_name(self, number: int) -> str:
        """Return the name of a member: "network" with its number, or a phrase for a reference model."""
        return self.say("the_model") if self.reference else self.say("network", number=number)

    def _holds(self, column: Input) -> str:
        """Return a phrase on what an input takes: its range of numbers, or its labels."""
        if not column.labelled:
            return self.say("number", low=f"{column.low:g}", high=f"{column.high:g}")
        return (
            self.say("label", labels=listing(map(self._quoted, column.labels))) if column.labels else self.say("unused")
        )

    def _quoted(self, name: str) -> str:
        """Return a name in quotes as the table has it, which is how it must be given, and any name for readers."""
        return repr(name) if self.name(name) == name else f"{name!r} ({one_line(self.name(name))})"

    def _accuracy(self) -> list[str]:
        """Return a line of test scores for each target. Only a model without any gives its training scores."""
        known, plain = self.origin.get("scores") or {}, self.plain
        part: scores.Part = "test" if any(key.startswith("test_") for key in known) else "train"
        lines = []
        for target in plain.targets:
            of = target if len(plain.targets) > 1 else None
            results = [
                f"{self.words(f'measure.{measure.name}')} = {figure(known[key])}"
                for measure in (_OF_CLASSES if plain.classes else _OF_NUMBERS)
                if (key := Score(part, measure, of).key) in known
            ]
            if results:
                lines.append(self.say(f"{part}_scores", target=self.name(target), results=results))
        return lines
