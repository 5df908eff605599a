"""Makes a JSON Schema of the config from the same classes that check it."""

import json
from typing import Any

from nnbench.config.schema import AlgorithmKeys, ConfigKeys, DatasetKeys, FigureStyle, ProblemKeys, StageKeys, StepKeys
from nnbench.data import builtin
from nnbench.data.split import Split
from nnbench.network.options import NetworkOptions
from nnbench.optimizers import registry
from nnbench.options import Options
from nnbench.problems.function.entries import FunctionKeys
from nnbench.problems.kinds import REFERENCE_MODELS
from nnbench.search.budget import Budget
from nnbench.table_files.keys import TableSource

Schema = dict[str, Any]

# An editor's YAML reader may take 1e4 for text, and a column's position for a number.
_NUMBER_AS_TEXT = {"type": "string", "pattern": r"^[-+]?[\d.]+([eE][-+]?\d+|%)$"}
_SECTIONS: dict[str, type[Options]] = {
    "network": NetworkOptions,
    "budget": Budget,
    "split": Split,
    "figures": FigureStyle,
}


def schema_text() -> str:
    """Return the JSON Schema of a config file, as indented JSON."""
    optimizers = {name: _properties(kind) for name, kind in registry.BY_NAME.items()}
    any_option = {
        key: {"description": option["description"]}
        for options in optimizers.values()
        for key, option in options.items()
    }
    chains = ["gsa-bp", "pso-bp", "ga-bp", "lm-prune"]
    algorithm_name = {"type": "string", "examples": [*optimizers, *REFERENCE_MODELS, *chains]}
    dataset_name = {"type": "string", "examples": list(builtin.BUILT_IN)}

    def algorithm(keys: type[Options]) -> Schema:
        """Return the schema of an algorithm or stage: a name, or these `keys` with its optimizer's options."""
        general = _properties(keys) | _properties(StepKeys) | {"name": algorithm_name}
        if "chain" in general:
            general["chain"] = {"type": "array", "items": {"$ref": "#/$defs/stage"}}
        # Plug-ins and chains bring options of their own; a single built-in algorithm takes only its own.
        rules = [
            {
                "if": {"properties": {"name": {"enum": [kind.name, *kind.aliases]}}, "required": ["name"]},
                "then": {
                    "properties": optimizers[kind.name],
                    "propertyNames": {"enum": [*general, *optimizers[kind.name]]},
                },
            }
            for kind in registry.BUILT_IN
        ]
        return {"anyOf": [algorithm_name, {"type": "object", "properties": any_option | general, "allOf": rules}]}

    sources: list[type[Options]] = [TableSource, *builtin.BUILT_IN.values(), DatasetKeys]
    dataset = {key: option for kind in sources for key, option in _properties(kind).items()} | {"name": dataset_name}
    top = _properties(ConfigKeys)
    for singular in ("dataset", "function", "algorithm"):
        top[singular] = top[f"{singular}s"] = _one_or_many({"$ref": f"#/$defs/{singular}"})
    definitions = {name: _closed(_properties(kind)) for name, kind in _SECTIONS.items()}
    definitions |= {"algorithm": algorithm(AlgorithmKeys), "stage": algorithm(StageKeys)}
    definitions["dataset"] = {"anyOf": [dataset_name, _closed(dataset)]}
    definitions["function"] = {
        "anyOf": [{"type": "string"}, _closed(_properties(FunctionKeys) | _properties(ProblemKeys))]
    }
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "nnbench config",
        **_closed(top),
    }
    return json.dumps(schema | {"$defs": definitions}, indent=1) + "\n"


def _closed(properties: Schema) -> Schema:
    """Return the schema of an object that has these properties and no others."""
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _one_or_many(item: Schema) -> Schema:
    """Return a schema that accepts one such item, or a list of them."""
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _properties(kind: type[Options]) -> Schema:
    """Return the schema of each of a class's options, widened to the forms that a config may give it in."""
    properties = {}
    for name, option in kind.model_json_schema()["properties"].items():
        notes = {key: option.pop(key) for key in ("description", "default") if key in option}
        option.pop("title", None)
        if name in _SECTIONS:
            properties[name] = {"$ref": f"#/$defs/{name}", **notes}
        else:
            properties[name] = {
                "anyOf": [form for each in option.get("anyOf", [option]) for form in _as_typed(each)],
                **notes,
            }
    return properties


def _as_typed(option: Schema) -> list[Schema]:
    """Return the schemas of the forms that nnbench accepts for one type, such as a number written as text."""
    if option.get("type") in ("integer", "number"):
        return [option, _NUMBER_AS_TEXT]
    if option == {"type": "string"}:
        return [{"type": ["string", "number"]}]
    if "items" in option:
        return _one_or_many({"anyOf": _as_typed(option["items"])})["anyOf"]
    return [option]
