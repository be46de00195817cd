"""Build a valid but sparse drawing in cell coordinates, as the input of compaction.

Each room lies in the top left of its box on the grid. A road leaves through an actual door and jogs
sideways to its grid line, so the drawing is valid for any room size and any door positions::

    +---------|---|----+
    |  ,,,,,,,,   |    |
    |  , ,,,,,,,,,,    |
    | [room],,,,,,,,,, |
    |                ,,,--
"""

from collections.abc import Sequence

import attrs

from planner.geometry.direction import EAST, NORTH, SOUTH, WEST
from planner.graph_layout.embedding import Embedding, HalfEdge
from planner.graph_layout.orthogonalisation import OrthogonalShape
from planner.graph_layout.refinement import compute_grid_ranks
from planner.graph_layout.room_specs import RoomShapeSpec
from planner.model import Direction
from planner.rooms.door_sites import DoorSite


@attrs.define
class RoomBox:
    """The mutable bounding box of a room. Each field is indexed by axis: 0 for x, 1 for y."""

    position: list[int]
    size: list[int]
    min_size: tuple[int, int]
    max_size: tuple[int, int]


@attrs.frozen
class RoadPort:
    """One end of a `RoadPolyline`."""

    room: int
    side: Direction
    #: The door site, relative to a room at (0, 0). None unless the room has a fixed shape.
    door_site: DoorSite | None


@attrs.define
class RoadPolyline:
    """A road as the lane of each segment: the x of a vertical one, or the y of a horizontal one."""

    ports: tuple[RoadPort, RoadPort]
    lanes: list[int]

    def get_axis(self, index: int) -> int:
        """Return 0 if `lanes[index]` is an x coordinate, or 1 if it is a y coordinate."""
        return (self.ports[0].side.heading + index) % 2


def build_initial_drawing(
    embedding: Embedding, shape: OrthogonalShape, specs: Sequence[RoomShapeSpec], road_width: int
) -> tuple[list[RoomBox], list[RoadPolyline]]:
    """Return a box for each room and a polyline for each road of `shape`."""
    ranks = compute_grid_ranks(embedding, shape)
    pitch = road_width + 1
    boxes = []
    for room, spec in enumerate(specs):
        if variant := shape.variants.get(room):
            size = max_size = variant.width, variant.height
        else:
            size, max_size = spec.size, spec.max_size
        boxes.append(RoomBox(position=[], size=list(size), min_size=size, max_size=max_size))
    margin = (max(map(len, embedding.rotations.values())) + 2) * (pitch + 1)
    scale = 4 * margin + max(max(box.size) for box in boxes)

    ports: dict[HalfEdge, RoadPort] = {}
    # The lanes of the two segments from each door to its road's first grid line.
    door_lanes: dict[HalfEdge, list[int]] = {}
    for room, box in enumerate(boxes):
        walls = {side: rank * scale for side, rank in ranks.walls[room].items()}
        x, y = box.position = [walls[WEST] + margin, walls[NORTH] + margin]
        for side in Direction:
            ranked_neighbors = sorted(
                (
                    ranks.segments[room, other][0]
                    if room < other
                    else ranks.segments[other, room][-1],
                    other,
                )
                for other in embedding.rotations[room]
                if shape.headings[room, other] % 4 == side.heading
            )
            door_count = len(ranked_neighbors)
            wall_length = box.size[side.is_horizontal]
            low_margin, _ = compute_corner_margins(wall_length, side, door_count, road_width)
            for index, (_, neighbor) in enumerate(ranked_neighbors):
                site = shape.door_sites.get((room, neighbor))
                ports[room, neighbor] = RoadPort(room, side, site)
                lane = site.first_lane if site else low_margin + index * pitch
                # The road with the longest jog turns first, so that the jogs do not cross.
                distance = 2 + (door_count - 1 - index) * pitch
                jog_lane = {
                    NORTH: y - distance - road_width,
                    EAST: walls[EAST] - margin + distance,
                    SOUTH: y + box.size[1] + distance,
                    WEST: x - distance - road_width,
                }[side]
                door_lanes[room, neighbor] = [box.position[side.is_horizontal] + lane, jog_lane]
    polylines = [
        RoadPolyline(
            (ports[a, b], ports[b, a]),
            [*door_lanes[a, b], *(rank * scale for rank in segment_ranks), *door_lanes[b, a][::-1]],
        )
        for (a, b), segment_ranks in ranks.segments.items()
    ]
    return boxes, polylines


def compute_corner_margins(
    wall_length: int, side: Direction, door_count: int, road_width: int
) -> tuple[int, int]:
    """Return the cell counts to keep free of doors at the low and at the high end of a wall.

    Both corners stay free if `wall_length` allows. Otherwise each wall keeps only its first end
    free, in clockwise order, so that doors never touch around a corner.
    """
    if wall_length > door_count * (road_width + 1):
        return 1, 1
    return (1, 0) if side in (NORTH, EAST) else (0, 1)
