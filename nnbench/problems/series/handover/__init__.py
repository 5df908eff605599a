"""This package turns a series' trained networks into a model that forecasts, and assesses how good that is.

Start with `committee` below. `weights.py` chooses how much the networks and the smoothers count, and `influence.py`
ranks the inputs.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import powers, scores
from nnbench.data.encoding import Encoding, Preparing, fit_variable
from nnbench.errors import UserError
from nnbench.problems.assessment import FutureForecast, ModelAssessment
from nnbench.problems.series.cutting import filled, lagged
from nnbench.problems.series.forecast import LEVEL, Forecasting, opening_of
from nnbench.problems.series.handover.influence import influences
from nnbench.problems.series.handover.weights import Fold, fit_smoothers, helps_far_ahead, with_trust
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.series.methods.corrector import Corrector, joint_corrections
from nnbench.problems.series.methods.recursion import Companion
from nnbench.problems.series.model import SeriesModel
from nnbench.problems.series.rows import SeriesRows
from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.series.timeline import Timeline
from nnbench.problems.table.committee import Evidence, Member, Refit, refitted, unseen_rows
from nnbench.table_files.column import side_by_side

_MOST_ERRORS = 20_000  # rows × horizon
_FEWEST_FUTURE_STEPS, _MOST_FUTURE_STEPS = 12, 400


def single_model(data: SeriesRows, member: Member[Corrector]) -> SeriesModel:
    """Return a model of one network and its linear part, without smoothers."""
    rows, network = member.rows, member.predictor
    seen = np.append(rows.train, rows.validation)[-1]
    forecasting = _forecasting(data, [Fold(rows, [network])], seen, network.linear)
    return SeriesModel((network,), data.layout, forecasting=forecasting)


def combined_forecasts(data: SeriesRows, members: Sequence[Member[Corrector]]) -> list[tuple[Indices, Floats]]:
    """Return each fold's test rows, with the forecasts of the model as it would have been made before them."""
    folds = [_fold(data, group) for group in _by_fold(members)]
    return [(fold.rows.test, fold.estimates(data, fold.rows.test)[:, data.kept_targets]) for fold in folds]


def _fold(data: SeriesRows, group: Sequence[Member[Corrector]]) -> Fold:
    """Return the weighted model of one fold, from the members that were trained on that fold's rows."""
    return Fold.of(data, group[0].rows, [member.predictor for member in group], stopped_early=group[0].stopped_early)


def committee(
    spec: SeriesSpec, data: SeriesRows, members: Sequence[Member[Corrector]], evidence: Evidence, refit: Refit
) -> tuple[SeriesModel, ModelAssessment]:
    """Make the model to forecast with. The latest fold gives it its weights, and all folds give it their errors."""
    groups = _by_fold(members)
    folds = [_fold(data, group) for group in groups]
    latest, rows = folds[-1], folds[-1].rows
    trust = latest.networks[0].linear.trust
    wanted = members if trust else members[:1]  # which brings the linear part
    retrained = {
        seed: each for seed, each in refitted(spec, data, wanted, refit).items() if isinstance(each, Corrector)
    }
    if retrained:
        networks = [with_trust(each, trust) for each in retrained.values()]
        smoothers = fit_smoothers(data, networks[0].linear, data.rows - 1) if latest.smoothing else ()
        seen = data.rows - 1
    else:
        networks, smoothers = latest.networks, latest.smoothers
        seen = np.append(rows.train, rows.validation)[-1]
    forecasting = replace(
        _forecasting(data, folds, seen, networks[0].linear),
        smoothers=smoothers,
        smoothing=latest.smoothing if smoothers else 0.0,
    )
    seeds = [*retrained] or [member.seed for member in members]
    model = SeriesModel(tuple(networks), data.layout, {"seeds": seeds}, forecasting=forecasting)
    trusted = [
        replace(member, stored_network=network)
        for fold, group in zip(folds, groups, strict=True)
        for member, network in zip(group, fold.networks, strict=True)
    ]
    assessment = ModelAssessment(
        members=len(members),
        rows=len(evidence.tested.rows) if evidence.tested else 0,
        scores=spec.held_out_scores(data, evidence.tested),
        influence_score=scores.Score("validation" if len(rows.validation) else "test", scores.RMSE).key,
        influences=influences(data, latest.networks, unseen_rows(trusted)),
        refitted=len(retrained),
        trust=trust,
        smoothing=forecasting.smoothing,
        lost_smoothing=latest.smoothing > forecasting.smoothing,
        outlook=_future_forecast(model, data.timeline),
    )
    return model, assessment


def _by_fold(members: Sequence[Member[Corrector]]) -> list[list[Member[Corrector]]]:
    """Group the members by their fold, the earliest fold first."""
    lengths = sorted({len(member.rows.train) for member in members})
    return [[member for member in members if len(member.rows.train) == length] for length in lengths]


def _forecasting(data: SeriesRows, folds: Sequence[Fold], seen: int, final: Autoregression) -> Forecasting:
    """Collect what a model needs to forecast, including each fold's errors on its test rows.

    The validation rows have chosen the fold's weights, so they serve only if there are no test rows. `seen` is the last
    row that the `final` linear part saw. The errors are on that part's scale: it may have taken the logarithm where a
    fold's did not.
    """
    series, timeline, latest = data.series, data.timeline, folds[-1]
    most = _MOST_ERRORS // max(series.horizon, 20)

    def errors_of(fold: Fold, *, corrected: bool) -> Floats:
        unseen = (fold.rows.test if len(fold.rows.test) else fold.rows.validation)[-most:]
        linear, inputs = fold.networks[0].linear, side_by_side(data.inputs, unseen)
        corrections = joint_corrections(fold.networks, linear.features(inputs)) if corrected else 0.0
        return final.transformed(data.truth(unseen)) - final.transformed(linear.corrected(inputs, corrections))

    def errors(*, corrected: bool) -> tuple[tuple[float, ...], ...]:
        in_order = np.concatenate([errors_of(fold, corrected=corrected) for fold in folds])
        return tuple(map(tuple, in_order[-most:].tolist()))

    last = int(data.origins[seen]) + series.horizon
    plain, values = Preparing.parse({}), filled(timeline, series)[: last + 1]
    variables = tuple(fit_variable(column, np.arange(last + 1), plain, powers.for_input) for column in timeline.columns)
    lasting = helps_far_ahead(data, latest.networks, latest.rows.validation, values)
    return Forecasting(
        series,
        Encoding(variables, variables[:1]),
        timeline.first + last,
        opening_of(timeline),
        lasting,
        tuple(_companion(data, values, k) for k, name in enumerate(series.inputs, 1) if name not in series.ahead),
        errors(corrected=True),
        errors(corrected=False) if latest.networks[0].linear.trust and not lasting else (),
    )


def _companion(data: SeriesRows, values: Floats, k: int) -> Companion:
    """Fit an autoregression that forecasts the input in column `k` of `values` from its own past."""
    name, lags = data.series.inputs[k - 1], tuple(range(1, data.series.input_lags[-1] + 1))[:12]
    series = replace(data.series, target=name, lags=lags, horizon=1, inputs=(), input_lags=(), ahead=())
    history = values[:, k, None]
    history = np.where(np.isnan(history), np.nansum(history) / max(np.isfinite(history).sum(), 1), history)
    origins = np.arange(lags[-1] - 1, len(history) - 1)
    inputs = lagged(series, history, origins, data.timeline.first)
    return Companion(series, Autoregression.fit(series, inputs, history[origins + 1], log=False))


def _future_forecast(model: SeriesModel, timeline: Timeline) -> FutureForecast | None:
    """Return the forecast past the series' end that the report shows, or None if it fails or has no band.

    It covers a season, within limits, and at least the horizon; but it ends where the inputs that are known ahead end.
    """
    series, end = model.forecasting.series, timeline.end
    steps = max(series.horizon, min(max(series.season or 0, _FEWEST_FUTURE_STEPS), _MOST_FUTURE_STEPS))
    steps = min(steps, len(timeline.row_numbers) - 1 - end) if series.ahead else steps
    try:
        forecast = model.forecasting.forecast(model.members, timeline, steps, LEVEL)
    except UserError:
        return None
    if forecast.band is None:
        return None
    past = np.flatnonzero(np.isfinite(timeline.target))[-max(5 * steps, 60) :]
    numbers = np.append(timeline.first + past, forecast.numbers)
    times = (timeline.clock(series.calendar, numbers) if series.calendar else numbers + 1.0).tolist()
    return FutureForecast(
        past_times=times[: len(past)],
        past=timeline.target[past].tolist(),
        times=times[len(past) :],
        values=forecast.values.tolist(),
        low=forecast.band[0].tolist(),
        high=forecast.band[1].tolist(),
        level=LEVEL,
        dated=bool(series.calendar),
    )
