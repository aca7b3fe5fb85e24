"""The tests that compare the groups' outcomes: equal rates, no trend and no interaction.

Each asks whether some columns, which are constant within cells, add to a null model. The statistic
is the mean of their squared scores over its variance. That variance comes from how the scores'
parts differ among units once the effect is taken out, so the statistic has an F distribution. In a
balanced design with one kind of unit, the test is the analysis of variance of the units' means.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import fdtrc

from relctx.contexts.effects.inference.cancelling import cancelling_parts
from relctx.contexts.effects.inference.dependence import Dependence
from relctx.contexts.effects.inference.estimate import Estimate, degrees_of_freedom, multiway_views
from relctx.contexts.effects.inference.feature_tests import ROUNDING, Evidence
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.effects.inference.null_model import fit_intercepts, fit_slopes
from relctx.contexts.effects.inference.sandwich import LARGEST_LEVERAGE
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.inference.units import Units
from relctx.learning.arrays import Floats
from relctx.learning.partition import Partition


def rate_test(judgements: Judgements, units: Units, flips: Flips) -> Evidence:
    """Test whether the groups have the same outcomes, within the strata."""
    model = fit_intercepts(judgements.outcomes, judgements.strata)
    null, tested = _null_and_tested(judgements, units)
    comparison = _Comparison(judgements.cells, units, model.residuals, model.weights, null, tested)
    return Evidence(np.array([comparison.p_value()]))


def trend_test(judgements: Judgements, units: Units, flips: Flips) -> Evidence:
    """Test whether the outcome rises or falls along the groups' order, within the strata."""
    model = fit_intercepts(judgements.outcomes, judgements.strata)
    comparison = _along_steps(judgements, units, model.residuals, model.weights)
    return Evidence(np.array([comparison.p_value()]))


def interaction_test(judgements: Judgements, units: Units, flips: Flips) -> Evidence:
    """Test whether the effects of two contexts add up.

    Effects that add up in log odds do not add up in the outcome's own units, nor the other way
    round. Such an interaction comes from the scale alone, so the larger of both p-values counts.
    """
    cells, values = judgements.cells, judgements.values
    effects = np.hstack([_marks(judgements, factor) for factor in judgements.factors])
    null, tested = _null_and_tested(judgements, units)
    null = np.hstack([null, effects])
    model = fit_slopes(judgements.outcomes, judgements.strata, cells.spread(effects))
    scales = [(model.residuals, model.weights), (values / values.std(), np.ones(len(values)))]
    p_values = [_Comparison(cells, units, *scale, null, tested).p_value() for scale in scales]
    return Evidence(np.array([max(p_values)]))


def trend_estimate(judgements: Judgements, units: Units, *, in_log_odds: bool) -> Estimate:
    """The change for one step, with the judgements weighted as in the test."""
    assert judgements.steps is not None
    spread, values = judgements.steps.std(), judgements.values
    start, scale = 0.0, values.std()
    residuals, weights = values / scale, np.ones(len(values))
    if in_log_odds:
        steps = (judgements.steps - judgements.steps.mean()) / spread
        model = fit_slopes(judgements.outcomes, judgements.strata, steps[:, None])
        start, scale, residuals, weights = model.slopes[0], 1.0, model.residuals, model.weights
    change = _along_steps(judgements, units, residuals, weights).coefficient()
    factor = scale / spread
    return Estimate((start + change.values) * factor, change.errors * factor, change.degrees)


def _along_steps(
    judgements: Judgements, units: Units, residuals: Floats, weights: Floats
) -> "_Comparison":
    assert judgements.steps is not None
    steps = (judgements.steps - judgements.steps.mean()) / judgements.steps.std()
    null, tested = _marks(judgements, judgements.strata), judgements.cells.maxima(steps)[:, None]
    return _Comparison(judgements.cells, units, residuals, weights, null, tested)


def _null_and_tested(judgements: Judgements, units: Units) -> tuple[Floats, Floats]:
    """The marks of the strata and of the groups. A lone group has its own level in the null model,
    since it cannot be told from its one unit."""
    groups, is_lone = _marks(judgements, judgements.groups), units.is_lone
    if (~is_lone).sum() < (4 if judgements.factors else 2):
        raise CannotTest("too_few_units_in_groups", unit=units.names[0])
    return np.hstack([_marks(judgements, judgements.strata), groups[:, is_lone]]), groups


def _marks(judgements: Judgements, partition: Partition) -> Floats:
    """A row for each cell, which marks the part of `partition` that it lies in."""
    return np.eye(partition.size)[judgements.cells.owners(partition)]


@dataclass(frozen=True)
class _Comparison:
    """A weighted regression of residuals on two tables, each with a row for each cell."""

    cells: Partition
    units: Units
    residuals: Floats
    weights: Floats
    null: Floats
    tested: Floats

    def p_value(self) -> float:
        """Test whether the tested columns add to the null model's."""
        columns, dependence = self._efficient_columns, self._dependence
        # In these directions the scores are expected to be independent and equally variable.
        variances, directions = np.linalg.eigh(dependence.covariance_of_scores(columns))
        columns = columns @ (directions / np.sqrt(variances.clip(min=ROUNDING**2)))
        variances, degrees, dimensions = self._views(columns)
        statistics = ((self.residuals @ columns) ** 2).sum() / variances.clip(min=ROUNDING**2)
        return float(fdtrc(dimensions, degrees, statistics).max())

    def coefficient(self) -> Estimate:
        """The coefficient of the one tested column."""
        columns = self._efficient_columns
        columns = columns / (self.weights @ (columns * self.cells.spread(self.tested)))
        variances, degrees, _ = self._views(columns)
        return Estimate.widest(self.residuals @ columns, variances[:, None], degrees[:, None])

    @cached_property
    def _bases(self) -> tuple[Floats, Floats]:
        """The null model's columns and the further ones, orthonormal under the weights."""
        roots = np.sqrt(self.cells.sums(self.weights))[:, None]
        null = _span(roots * self.null, 1e-20 * self.weights.sum())
        unexplained = roots * self.tested - null @ (null.T @ (roots * self.tested))
        further = _span(unexplained, ROUNDING * self.weights.sum())
        if not further.size:
            raise CannotTest("constant_where_compared")
        return null / roots, further / roots

    @cached_property
    def _noise(self) -> Floats:
        """The residuals without the effect that is tested."""
        basis = np.hstack(self._bases)
        fitted = basis @ (basis.T @ self.cells.sums(self.residuals))
        return self.residuals - self.weights * self.cells.spread(fitted)

    @cached_property
    def _dependence(self) -> Dependence:
        return Dependence.estimate(self._noise, self.weights, self.units.varying)

    @cached_property
    def _efficient_columns(self) -> Floats:
        null, further = self._bases
        columns = self._dependence.reweight(self.cells.spread(further))
        return columns - self.cells.spread(null @ (null.T @ self.cells.sums(columns, self.weights)))

    def _views(self, columns: Floats) -> tuple[Floats, Floats, Floats]:
        """For each kind of unit: the scores' total variance, its degrees of freedom, and the
        effective number of scores."""
        squares = (columns**2).sum(axis=1)
        seen, degrees, dimensions = {}, [], []
        for (kind, other), unit in self.units.clusterings.items():
            sizes = unit.sums(squares, self.weights)
            absorbed = np.minimum(self._absorbed(columns, unit), LARGEST_LEVERAGE * sizes)
            inflation = np.divide(sizes, sizes - absorbed, np.ones(unit.size), where=sizes > 0)
            parts = unit.sums(columns, self._noise)
            parts -= cancelling_parts(columns, self._noise, self.weights, unit, self.units.crossing)
            parts *= np.sqrt(inflation)[:, None]
            seen[kind, other] = np.array([(parts**2).sum()])
            if kind == other:
                sums = np.array([[sizes.sum()], [sizes @ sizes], [absorbed.sum()]])
                degrees.append(degrees_of_freedom(*sums))
                dimensions.append(_effective_dimensions(parts))
        variances, total_degrees = multiway_views(seen, degrees)
        # Where an outcome is rare, a few units can all lack it and look very steady.
        expected = self._dependence.variance_of_scores(columns, self.units.not_noise).sum()
        return variances[:, 0].clip(min=expected), total_degrees[:, 0], np.array(dimensions)

    def _absorbed(self, columns: Floats, unit: Partition) -> Floats:
        """How much of the variance of each unit's parts the fit hides (Bell and McCaffrey)."""
        basis, pieces = np.hstack(self._bases), unit.crossed(self.cells)
        places = pieces.owners(unit), pieces.owners(self.cells)
        absorbed = np.zeros(unit.size)
        for sums in pieces.sums(columns, self.weights).T:
            table = csr_array((sums, places), (unit.size, self.cells.size))
            absorbed += ((table @ basis) ** 2).sum(axis=1)
        return absorbed


def _span(columns: Floats, least_square: float) -> Floats:
    """An orthonormal basis of the columns, without the directions that are only rounding error."""
    basis, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(basis[:, lengths**2 > least_square])


def _effective_dimensions(parts: Floats) -> float:
    """How many equally variable scores these are worth (Box), estimated from pairs of units."""
    lengths = (parts**2).sum(axis=1)
    alone = lengths @ lengths
    overlap = ((parts.T @ parts) ** 2).sum() - alone
    if overlap <= ROUNDING * alone:
        return float(parts.shape[1])
    return float(np.clip((lengths.sum() ** 2 - alone) / overlap, 1, parts.shape[1]))
