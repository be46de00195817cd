"""`RoomSpec`: what one room must be, before it has a position."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Self

import attrs

from planner.errors import PlanError
from planner.rng import choose_weighted_index
from planner.rooms.shapes import get_min_shape_side
from planner.rooms.templates import Template

#: The name of a shape, or a template.
type FloorChoice = str | Template


@attrs.frozen(kw_only=True)
class RoomSpec:
    """A floor of one `size`, one from a `pool`, or else one of `choices` within `side_range`."""

    #: The minimum and maximum side of a floor.
    side_range: tuple[int, int]
    #: The shapes and templates to sample, each with a weight above 0.
    choices: tuple[tuple[FloorChoice, float], ...] = (("rect", 1.0),)
    #: Whether the room may be a plain rectangle if none of `choices` fits.
    allows_rectangle: bool = True
    #: The exact (width, height) of a rectangular floor.
    size: tuple[int, int] | None = None
    #: Templates to choose from. Each is used once before any is repeated.
    pool: Sequence[Template] = ()
    role: str | None = None

    @classmethod
    def from_weights(
        cls,
        side_range: tuple[int, int],
        shape_weights: Mapping[str, float],
        templates: Sequence[Template] = (),
    ) -> Self:
        """Return the spec that samples `shape_weights` and `templates` by weight."""
        weighted: list[tuple[FloorChoice, float]] = [*shape_weights.items()]
        weighted += [(template, template.weight) for template in templates]
        if not (choices := tuple(entry for entry in weighted if entry[1])):
            raise PlanError("shapes gives nothing a weight above 0: use shapes={'rect': 1}")
        # Omitting "rect" still allows it for a room that is too small for the listed shapes.
        allows_rectangle = shape_weights.get("rect", 1) > 0 and any(shape_weights.values())
        return cls(side_range=side_range, choices=choices, allows_rectangle=allows_rectangle)

    @property
    def has_fixed_floor(self) -> bool:
        """Whether later passes must keep the room's floor."""
        return bool(self.size or self.pool)

    @property
    def shapes(self) -> list[str]:
        """The shapes among `choices`."""
        return [choice for choice, _ in self.choices if isinstance(choice, str)]

    def sample_choices(self, rng: Random) -> Iterator[FloorChoice]:
        """Yield `choices` by weight, without replacement. The caller stops at one that fits."""
        remaining = list(self.choices)
        while remaining:
            cumulative_weights = list(itertools.accumulate(weight for _, weight in remaining))
            yield remaining.pop(choose_weighted_index(rng, cumulative_weights))[0]

    def validate_shapes_fit(self, road_width: int) -> None:
        """Raise PlanError for a shape that needs a side beyond `side_range`."""
        for shape in self.shapes:
            if (min_side := get_min_shape_side(shape, road_width)) > self.side_range[1]:
                raise PlanError(
                    f"shapes has {shape!r}, which needs rooms of side {min_side} with "
                    f"road_width={road_width}: use a room_size that reaches {min_side}"
                )
