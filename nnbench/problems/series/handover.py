"""What turns a series' trained networks into a model that forecasts: trust in them, held-out errors, an outlook."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import powers, scores
from nnbench.data.encoding import Encoding, Preparing, fit_variable
from nnbench.data.split import Rows
from nnbench.errors import UserError
from nnbench.problems.account import Account, Outlook
from nnbench.problems.series.autoregression import Autoregression
from nnbench.problems.series.corrector import Corrector
from nnbench.problems.series.cutting import filled, lagged
from nnbench.problems.series.forecast import LEVEL, Companion, Forecasting, carry_on, joint_corrections, opening_of
from nnbench.problems.series.influence import influences
from nnbench.problems.series.model import SeriesModel
from nnbench.problems.series.rows import SeriesRows
from nnbench.problems.series.spec import SeriesSpec
from nnbench.problems.series.timeline import Timeline
from nnbench.problems.table.committee import Member, Refit, held_out, of_latest_fold, refitted, scores_on, unseen_rows
from nnbench.tables.column import side_by_side

_SURE, _FEWEST_STRETCHES = 0.975, 4  # how sure it must be that the corrections help, before any of them is applied
_MOST_ERRORS = 20_000  # rows × horizon
_TRIAL_ORIGINS, _TRIAL_ROUNDS = 40, 400
_LEAST_OUTLOOK = 12


def single_model(data: SeriesRows, member: Member[Corrector]) -> SeriesModel:
    rows, network = member.rows, member.predictor
    seen = np.append(rows.train, rows.validation)[-1]
    forecasting = forecasting_for(data, [network], rows, rows.validation, seen, network)
    return SeriesModel((network,), data.layout, forecasting=forecasting)


def committee(
    spec: SeriesSpec, data: SeriesRows, members: Sequence[Member[Corrector]], refit: Refit
) -> tuple[SeriesModel, Account]:
    """The latest fold's members tell how far to trust the networks, and how large the errors are."""
    again = {seed: each for seed, each in refitted(spec, data, members, refit).items() if isinstance(each, Corrector)}
    seeds, members = [*again] or [member.seed for member in members], _trusted(data, members)
    latest = of_latest_fold(spec, members)
    rows, networks = latest[0].rows, [member.predictor for member in latest]
    unseen = np.append(rows.validation, rows.test) if again else rows.validation
    seen = data.rows - 1 if again else np.append(rows.train, rows.validation)[-1]
    final = [with_trust(each, networks[0].linear.trust) for each in again.values()] or networks
    forecasting = forecasting_for(data, networks, rows, unseen, seen, final[0])
    model = SeriesModel(tuple(final), data.layout, {"seeds": seeds}, forecasting=forecasting)
    tested, estimates = held_out(data, members, [member.rows.test for member in members])
    account = Account(
        members=len(members),
        rows=len(tested),
        scores=scores_on(spec, data, tested, estimates, members),
        influence_score=scores.Score("test", scores.RMSE).key,
        influences=influences(data, networks, unseen_rows(members)),
        refitted=len(again),
        trust=final[0].linear.trust,
        outlook=outlook_of(model, data.timeline),
    )
    return model, account


def _trusted(data: SeriesRows, members: Sequence[Member[Corrector]]) -> list[Member[Corrector]]:
    """Fold by fold in the order of time, each with the trust that its own validation rows give."""

    def training_rows(member: Member[Corrector]) -> int:
        return len(member.rows.train)

    trusted = []
    for _, group in groupby(sorted(members, key=training_rows), training_rows):
        fold = list(group)
        trust = trust_in(data, [member.predictor for member in fold], fold[0].rows.validation)
        trusted += [replace(member, predictor=with_trust(member.predictor, trust)) for member in fold]
    return trusted


def with_trust(member: Corrector, trust: float) -> Corrector:
    return replace(member, linear=replace(member.linear, trust=trust))


def trust_in(data: SeriesRows, members: Sequence[Corrector], validation: Indices) -> float:
    """The share of their joint correction that serves the validation rows best, less what chance could give."""
    from scipy.special import stdtrit

    linear = members[0].linear
    if not len(validation):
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
    data: SeriesRows,
    members: Sequence[Corrector],
    rows: Rows,
    unseen: Indices,
    seen: int,
    final: Corrector,
) -> Forecasting:
    """From members that were trained on `rows`. `seen` is the last row that the `final` model saw.

    The errors are on that model's scale: it may have taken the logarithm where they did not.
    """
    series, timeline, origins, linear = data.series, data.timeline, data.origins, members[0].linear
    scaled = final.linear.transformed
    unseen = unseen[-_MOST_ERRORS // max(series.horizon, 20) :]
    inputs, truth = side_by_side(data.inputs, unseen), scaled(data.truth(unseen))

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


def _helps_far_ahead(data: SeriesRows, members: Sequence[Corrector], validation: Indices, values: Floats) -> bool:
    """Do forecasts that feed on themselves, within the validation rows, fare better with the networks than without?"""
    series, timeline, linear = data.series, data.timeline, members[0].linear
    rounds = min(len(validation) // 2 // series.horizon, _TRIAL_ROUNDS)
    if rounds < 2 or not linear.trust:
        return False
    window, steps = series.lags[-1], rounds * series.horizon
    origins = data.origins[validation[: -steps : -(-len(validation) // _TRIAL_ORIGINS)]]
    true = values[origins[:, None] + np.arange(1 - window, steps + 1)]

    def squares(helpers: Sequence[Corrector]) -> float:
        paths, calm = true.copy(), np.zeros((len(true), rounds, series.horizon))
        carry_on(series, linear, helpers, paths, timeline.first + origins + 1 - window, calm)
        return float(np.nansum((paths - true)[:, :, 0] ** 2))

    return squares(members) < squares(())


def _companion(data: SeriesRows, values: Floats, k: int) -> Companion:
    name, lags = data.series.inputs[k - 1], tuple(range(1, data.series.input_lags[-1] + 1))[:12]
    series = replace(data.series, target=name, lags=lags, horizon=1, inputs=(), input_lags=(), ahead=())
    own = values[:, k, None]
    own = np.where(np.isnan(own), np.nansum(own) / max(np.isfinite(own).sum(), 1), own)
    origins = np.arange(lags[-1] - 1, len(own) - 1)
    inputs = lagged(series, own, origins, data.timeline.first)
    return Companion(series, Autoregression.fit(series, inputs, own[origins + 1], log=False))


def outlook_of(model: SeriesModel, timeline: Timeline) -> Outlook | None:
    """A season ahead, or as far as the inputs that are known ahead reach. None if there can be no band."""
    series, end = model.forecasting.series, timeline.end
    steps = max(series.horizon, min(max(series.season or 0, _LEAST_OUTLOOK), 400))
    steps = min(steps, len(timeline.row_numbers) - 1 - end) if series.ahead else steps
    try:
        found = model.forecasting.forecast(model.members, timeline, steps, LEVEL)
    except UserError:
        return None
    if found.band is None:
        return None
    past = np.flatnonzero(np.isfinite(timeline.target))[-max(5 * steps, 60) :]
    numbers = np.append(timeline.first + past, found.numbers)
    times = (timeline.clock(series.calendar, numbers) if series.calendar else numbers + 1.0).tolist()
    return Outlook(
        past_times=times[: len(past)],
        past=timeline.target[past].tolist(),
        times=times[len(past) :],
        values=found.values.tolist(),
        low=found.band[0].tolist(),
        high=found.band[1].tolist(),
        level=LEVEL,
        dated=bool(series.calendar),
    )
