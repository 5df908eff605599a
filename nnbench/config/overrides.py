"""What `--set` leaves as it was, though the user may expect otherwise."""

from collections.abc import Iterator, Mapping
from typing import Any

from nnbench.config.config import Config
from nnbench.errors import listing

_LIMITS = {"iterations", "evaluations"}


def unreached(overrides: Mapping[str, Any], config: Config) -> Iterator[str]:
    entries = [(entry.label, entry.keys) for entry in config.datasets] + [(a.label, a.keys) for a in config.algorithms]
    for dotted in overrides:
        section, _, key = dotted.partition(".")
        if section not in ("network", "budget", "split"):
            continue
        rivals = _LIMITS if key in _LIMITS else {key}
        own = [
            label
            for label, keys in entries
            if (given := getattr(keys, section, None)) and (section == "split" or not key or rivals & given.keys())
        ]
        if own:
            yield f"setting {dotted} does not change {listing(own)}, for which the config sets it apart"
        for other in rivals - {key}:
            if overrides[dotted] and (config.keys.budget or {}).get(other) and f"budget.{other}" not in overrides:
                yield f"the config's budget.{other} also ends a run; lift it with --set budget.{other}=null"
