"""Minimise a linear cost over integer variables, subject to difference constraints.

Bend minimisation and compaction are both problems of this form. It is the dual of a minimum-cost
flow problem, which `min_cost_flow` solves.
"""

from collections.abc import Iterable

import numpy as np

from planner.graph_layout.min_cost_flow import compute_optimal_potentials


class DifferenceConstraints:
    """A system of non-negative integer variables. `low` and `high` are variable indices."""

    def __init__(self, initial_values: Iterable[int] = ()) -> None:
        #: The solver's starting point. The closer it is to feasible, the faster the solver is.
        self.initial_values = list(initial_values)
        self._costs = [0] * len(self.initial_values)
        self._min_differences: dict[tuple[int, int], int] = {}

    def add_variable(self, initial_value: int = 0) -> int:
        """Add a variable and return its index."""
        self.initial_values.append(initial_value)
        self._costs.append(0)
        return len(self._costs) - 1

    def require_minimum(self, low: int, high: int, minimum: int) -> None:
        """Require `high - low >= minimum`."""
        previous_minimum = self._min_differences.get((low, high), minimum)
        self._min_differences[low, high] = max(minimum, previous_minimum)

    def require_range(self, low: int, high: int, minimum: int, maximum: int) -> None:
        """Require `minimum <= high - low <= maximum`."""
        self.require_minimum(low, high, minimum)
        self.require_minimum(high, low, -maximum)

    def add_linear_cost(self, low: int, high: int, cost: int) -> None:
        """Add `cost * (high - low)` to the objective."""
        self._costs[high] += cost
        self._costs[low] -= cost

    def add_deviation_cost(self, low: int, high: int, target: int, cost: int) -> None:
        """Add `cost * abs(high - low - target)` to the objective."""
        # |a - b| = 2 max(a, b) - a - b
        initial_values = self.initial_values
        maximum = self.add_variable(max(initial_values[low], initial_values[high] - target))
        self.require_minimum(low, maximum, 0)
        self.require_minimum(high, maximum, -target)
        self.add_linear_cost(low, maximum, cost)
        self.add_linear_cost(high, maximum, cost)

    def solve(self, minimise_first: bool = False) -> list[int]:
        """Return the smallest values with the minimum cost, and keep them as `initial_values`.

        Set `minimise_first` if the initial values are much further apart than required.
        """
        if not self._min_differences:
            return [0] * len(self._costs)
        low, high = np.array(list(self._min_differences), np.int64).T
        self.initial_values = compute_optimal_potentials(
            low=low,
            high=high,
            min_differences=np.array(list(self._min_differences.values())),
            costs=np.array(self._costs),
            initial_values=np.array(self.initial_values),
            minimise_first=minimise_first,
        ).tolist()
        return list(self.initial_values)
