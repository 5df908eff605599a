"""Chooses a network's default start and box. They often move a result more than the choice of a search does."""

from nnbench.network.initial import WIDE_BOUND, Range, Start, box_around
from nnbench.network.layout import Network
from nnbench.network.options import NetworkOptions

_NARROW_BOUND = 1.0
_SMALL_WEIGHT = 0.5
_SUM_OF_INPUTS = 1.6  # a starting weight is at most this over the root of the inputs, or units would start saturated


def start_and_box(
    options: NetworkOptions, network: Network, scale: Range, columns: int | None = None, *, from_box: bool = False
) -> tuple[Start, Range | None]:
    """Return the config's start and box, with `auto` settled. A box of None binds no search.

    Small weights train best on most tables. But one or two input `columns` can hold a steep function, and an unusual
    `scale` needs weights of another size; Nguyen-Widrow's start and a wide box serve those.

    `from_box` says that some method of the study draws its start from the box. Then the start and the box are the same.
    """
    is_usual_scale = max(map(abs, scale)) <= 1 and scale[1] - scale[0] >= 0.5
    wants_small_weights = (columns or network.inputs) > 2 and is_usual_scale
    bound = _NARROW_BOUND if wants_small_weights else WIDE_BOUND
    start, box = options.init, options.bounds
    if start == "auto" and from_box:
        start = box if isinstance(box, tuple) else (-bound, bound)
    elif start == "auto" and wants_small_weights:
        size = min(_SMALL_WEIGHT, float(f"{_SUM_OF_INPUTS / network.inputs**0.5:.1g}"))
        is_cut_by_box = isinstance(box, tuple) and (box[0] > -size or box[1] < size)
        start = box if isinstance(box, tuple) and is_cut_by_box else (-size, size)
    elif start == "auto":
        start = "nguyen-widrow"
    if box == "auto":
        box = start if from_box and isinstance(start, tuple) else box_around(network, start, scale, bound)
    return start, box
