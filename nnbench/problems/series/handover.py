"""What turns a series' trained networks into a model that forecasts: trust in them, held-out errors, an outlook."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import powers
from nnbench.data.dataset import Dataset, Timeline
from nnbench.data.encoding import Encoding, Preparing, fit_variable
from nnbench.data.split import Rows
from nnbench.errors import UserError
from nnbench.problems.series.autoregression import Autoregression
from nnbench.problems.series.cutting import filled, lagged
from nnbench.problems.series.forecast import LEVEL, Companion, Forecasting, carry_on, joint_corrections, opening_of
from nnbench.problems.table.model import Model
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.study.records import Outlook
from nnbench.tables.column import side_by_side

_SURE, _FEWEST_STRETCHES = 0.975, 4  # how sure it must be that the corrections help, before any of them is applied
_MOST_ERRORS = 20_000  # rows × horizon
_TRIAL_ORIGINS, _TRIAL_ROUNDS = 40, 400
_LEAST_OUTLOOK = 12


def with_trust(member: NetworkPredictor, trust: float) -> NetworkPredictor:
    return replace(member, linear=replace(member.linear, trust=trust)) if member.linear else member


def trust_in(data: Dataset, members: Sequence[NetworkPredictor], validation: Indices) -> float:
    """The share of their joint correction that serves the validation rows best, less what chance could give."""
    from scipy.special import stdtrit

    linear = members[0].linear
    if not (linear and data.series and len(validation)):
        return 1.0
    inputs = side_by_side(data.inputs, validation)
    errors, said = linear.errors(inputs, data.truth(validation)), joint_corrections(members, linear.features(inputs))
    agreement = (errors * said).sum(axis=1)
    if agreement.sum() <= 0:
        return 0.0
    share = agreement.sum() / (said**2).sum()
    # Rows whose horizons overlap are summed first, as they do not count one by one.
    left = np.bincount(np.arange(len(said)) // data.series.horizon, ((errors - share * said) * said).sum(axis=1))
    if len(left) < _FEWEST_STRETCHES:
        return 0.0
    variance = (left**2).sum() * len(left) / (len(left) - 1)
    doubt = stdtrit(len(left) - 1, _SURE) ** 2 * variance / agreement.sum() ** 2
    return float(np.clip(share * (1 - doubt), 0, 1))


def forecasting_for(
    data: Dataset,
    members: Sequence[NetworkPredictor],
    rows: Rows,
    held_out: Indices,
    seen: int,
    final: NetworkPredictor,
) -> Forecasting:
    """From members that were trained on `rows`. `seen` is the last row that the `final` model saw.

    The errors are on that model's scale: it may have taken the logarithm where they did not.
    """
    series, timeline, origins, linear = data.series, data.timeline, data.origins, members[0].linear
    assert series and timeline and linear and final.linear and origins is not None
    scaled = final.linear.transformed
    held_out = held_out[-_MOST_ERRORS // max(series.horizon, 20) :]
    inputs, truth = side_by_side(data.inputs, held_out), scaled(data.truth(held_out))

    def errors(corrections: Floats | float) -> tuple[tuple[float, ...], ...]:
        return tuple(tuple(row.tolist()) for row in truth - scaled(linear.corrected(inputs, corrections)))

    last = int(origins[seen]) + series.horizon
    plain, values = Preparing.parse({}), filled(timeline, series)[: last + 1]
    variables = tuple(fit_variable(each, np.arange(last + 1), plain, powers.for_input) for each in timeline.columns)
    lasting = _helps_far_ahead(data, members, rows.validation, values)
    return Forecasting(
        series,
        Encoding(variables, variables[:1]),
        timeline.first + last,
        opening_of(timeline),
        lasting,
        tuple(_companion(data, values, k) for k, name in enumerate(series.inputs, 1) if name not in series.ahead),
        errors(joint_corrections(members, linear.features(inputs))),
        errors(0.0) if linear.trust and not lasting else (),
    )


def _helps_far_ahead(data: Dataset, members: Sequence[NetworkPredictor], validation: Indices, values: Floats) -> bool:
    """Do forecasts that feed on themselves, within the validation rows, fare better with the networks than without?"""
    series, timeline, linear = data.series, data.timeline, members[0].linear
    assert series and timeline and linear and data.origins is not None
    rounds = min(len(validation) // 2 // series.horizon, _TRIAL_ROUNDS)
    if rounds < 2 or not linear.trust:
        return False
    window, steps = series.lags[-1], rounds * series.horizon
    origins = data.origins[validation[: -steps : -(-len(validation) // _TRIAL_ORIGINS)]]
    true = values[origins[:, None] + np.arange(1 - window, steps + 1)]

    def squares(helpers: Sequence[NetworkPredictor]) -> float:
        paths, calm = true.copy(), np.zeros((len(true), rounds, series.horizon))
        carry_on(series, linear, helpers, paths, timeline.first + origins + 1 - window, calm)
        return float(np.nansum((paths - true)[:, :, 0] ** 2))

    return squares(members) < squares(())


def _companion(data: Dataset, values: Floats, k: int) -> Companion:
    assert data.series and data.timeline
    name, lags = data.series.inputs[k - 1], tuple(range(1, data.series.input_lags[-1] + 1))[:12]
    series = replace(data.series, target=name, lags=lags, horizon=1, inputs=(), input_lags=(), ahead=())
    own = values[:, k, None]
    own = np.where(np.isnan(own), np.nansum(own) / max(np.isfinite(own).sum(), 1), own)
    origins = np.arange(lags[-1] - 1, len(own) - 1)
    inputs = lagged(series, own, origins, data.timeline.first)
    return Companion(series, Autoregression.fit(series, inputs, own[origins + 1], log=False))


def outlook_of(model: Model, timeline: Timeline) -> Outlook | None:
    """A season ahead, or as far as the inputs that are known ahead reach. None if there can be no band."""
    assert model.forecasting
    series, end = model.forecasting.series, timeline.end
    steps = max(series.horizon, min(max(series.season or 0, _LEAST_OUTLOOK), 400))
    steps = min(steps, len(timeline.row_numbers) - 1 - end) if series.ahead else steps
    try:
        found = model.forecasting.forecast(model.members, timeline, steps, LEVEL)
    except UserError:
        return None
    if found.band is None:
        return None
    past = np.flatnonzero(np.isfinite(timeline.columns[0].values))[-max(5 * steps, 60) :]
    numbers = np.append(timeline.first + past, found.numbers)
    times = (series.calendar.times(numbers) if series.calendar else numbers + 1.0).tolist()
    return Outlook(
        past_times=times[: len(past)],
        past=timeline.columns[0].values[past].tolist(),
        times=times[len(past) :],
        values=found.values.tolist(),
        low=found.band[0].tolist(),
        high=found.band[1].tolist(),
        level=LEVEL,
        dated=bool(series.calendar),
    )
