"""Defines the options of a config's `network` section."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from nnbench.network.layout import Activation
from nnbench.options import Options, Range, as_list


def _lower_case(given: Any) -> Any:
    """Return a text in lower case, and any other value as it is."""
    return given.lower() if isinstance(given, str) else given


def _box(given: Any) -> Any:
    """Read the option `bounds`: the word "none" becomes None, and any other text gets lower case."""
    return None if _lower_case(given) == "none" else _lower_case(given)


def _activation(given: Any) -> Any:
    """Return our name for an activation, which may be given by MATLAB's name."""
    names = {"tansig": "tanh", "logsig": "logistic", "sigmoid": "logistic", "poslin": "relu"}
    return names.get(given.lower(), given.lower()) if isinstance(given, str) else given


def _loss(given: Any) -> Any:
    """Return our name for a loss, which may be given by MATLAB's or scikit-learn's name."""
    names = {"crossentropy": "cross-entropy", "cross_entropy": "cross-entropy", "log_loss": "cross-entropy"}
    return names.get(given.lower(), given.lower()) if isinstance(given, str) else given


def _layers(given: Any) -> Any:
    """Return the option `hidden` as a list. Refuse several sizes in one text, such as "8, 4"."""
    if isinstance(given, str) and re.fullmatch(r"\d+([,， ]+\d+)+", given):
        raise ValueError("should be one number, or a list in brackets such as [8, 4]")
    return as_list(given)


class LossOptions(Options):
    """What a network minimises. A reference model beside it is scored in the same way."""

    loss: Annotated[Literal["mse", "cross-entropy"], BeforeValidator(_loss)] = Field(
        "mse", description="what training minimises; cross-entropy is for classes, and adds a softmax"
    )
    class_weights: Literal["balanced"] | dict[str, Annotated[float, Field(ge=1e-9, le=1e9)]] | None = Field(
        None, description="`balanced` lets each class count alike; or {label: weight}, with 1 for the others"
    )
    decisions: Literal["likeliest", "balanced"] = Field(
        "likeliest", description="`balanced` lets each class count alike in predictions, and leaves training as it is"
    )

    @property
    def softmax(self) -> bool:
        """Whether the outputs go through a softmax, as they do when the loss is the cross-entropy."""
        return self.loss == "cross-entropy"

    @property
    def weighting(self) -> str:
        """A text that is equal for options that weigh the classes alike, in training and in decisions."""
        return self.model_dump_json(include={"class_weights", "decisions"})


class NetworkOptions(LossOptions):
    hidden: Annotated[tuple[Annotated[int, Field(ge=1)], ...], BeforeValidator(_layers)] = Field(
        (10,), min_length=1, max_length=100, description="units of the hidden layer, or of each: [8, 4]"
    )
    activation: Annotated[Activation, BeforeValidator(_activation)] = Field(
        "tanh", description="of hidden units; MATLAB's names work too"
    )
    init: Annotated[Literal["auto", "nguyen-widrow"], BeforeValidator(_lower_case)] | Range = Field(
        "auto", description="[low, high] for uniform starting weights, or a rule"
    )
    bounds: Annotated[Literal["auto"] | Range | None, BeforeValidator(_box, Literal["auto", "none"] | Range | None)] = (
        Field("auto", description="[low, high]: the box that every search keeps to; or `none`")
    )
    decay: float = Field(0.0, ge=0, description="training adds this times the sum of squared weights, biases aside")

    @property
    def start(self) -> Literal["nguyen-widrow"] | tuple[float, float]:
        """The option `init` of a specification, in which `auto` has already been settled."""
        assert self.init != "auto"
        return self.init

    @property
    def loss_options(self) -> LossOptions:
        """The options that concern the loss, without those of the network's shape and start."""
        return LossOptions.parse(self.model_dump(include=set(LossOptions.model_fields)))
