"""One-dimensional compaction of a drawing, alternately along x and along y.

A pass preserves the order of all objects that could collide when moved along its axis, and
minimises the road length under that constraint. A valid drawing stays valid. A *jog* is a segment
between two opposite bends, and is removed when its length reaches zero.

Names and comments describe a pass along x.
"""

import math
from collections import Counter
from collections.abc import Sequence

import attrs
import numpy as np

from planner.graph_layout.difference_constraints import DifferenceConstraints
from planner.graph_layout.initial_drawing import (
    RoadPolyline,
    RoadPort,
    RoomBox,
    compute_corner_margins,
)

# Costs per cell.
_ROAD_COST = 8
_JOG_COST = 32
_ROOM_SIZE_COST = 6
_DOOR_OFFSET_COST = 1


@attrs.frozen
class _CompactionObstacle:
    """A room or a vertical road segment."""

    x: int
    west_variable: int
    east_variable: int
    #: The distance from the value of `east_variable` to the east edge.
    east_offset: int
    #: The rows that it occupies, including one row of margin below.
    top: int
    bottom: int


def compact_drawing(
    boxes: Sequence[RoomBox],
    polylines: Sequence[RoadPolyline],
    road_width: int,
    clearance: int,
    first_axis: int,
) -> None:
    """Compact `boxes` and `polylines` in place, with the map's border at coordinate 0.

    The first iteration leaves `clearance` extra cells between rooms and roads. Otherwise it would
    move rooms behind each other, and no later pass could align them.
    """
    for pass_clearance, center_doors in ((clearance, False), (0, False), (0, True)):
        for axis in (first_axis, 1 - first_axis):
            _CompactionPass(boxes, polylines, road_width, axis).run(pass_clearance, center_doors)


class _CompactionPass:
    """The difference constraints of one pass along `axis`."""

    def __init__(
        self,
        boxes: Sequence[RoomBox],
        polylines: Sequence[RoadPolyline],
        road_width: int,
        axis: int,
    ) -> None:
        self.boxes, self.polylines, self.road_width, self.axis = boxes, polylines, road_width, axis
        # Variables 2n and 2n + 1 are the west and east edges of room n.
        self.constraints = DifferenceConstraints(
            edge
            for box in boxes
            for edge in (box.position[axis], box.position[axis] + box.size[axis])
        )
        self.door_counts = Counter(
            (port.room, port.side) for polyline in polylines for port in polyline.ports
        )
        self.obstacles: list[_CompactionObstacle] = []
        # The variables of the two segments that each jog joins. These segments may merge.
        self.jogs: set[tuple[int, int]] = set()

    def run(self, clearance: int, center_doors: bool) -> None:
        """Build and solve the constraints, then update the boxes and the polylines."""
        for room, box in enumerate(self.boxes):
            self._add_room(room, box)
        road_variables = [self._add_road(polyline, center_doors) for polyline in self.polylines]
        border = self._add_separation_constraints(clearance)
        values = self.constraints.solve(minimise_first=True)
        for room, box in enumerate(self.boxes):
            box.position[self.axis] = values[2 * room] - values[border]
            box.size[self.axis] = values[2 * room + 1] - values[2 * room]
        for polyline, variables in zip(self.polylines, road_variables):
            lanes = polyline.lanes
            for index, variable in variables.items():
                lanes[index] = values[variable] - values[border]
            for index in reversed(range(1, len(lanes) - 1)):
                if index + 1 < len(lanes) and lanes[index - 1] == lanes[index + 1]:
                    del lanes[index : index + 2]

    def _add_room(self, room: int, box: RoomBox) -> None:
        west, east, axis = 2 * room, 2 * room + 1, self.axis
        self.constraints.require_range(west, east, box.min_size[axis], box.max_size[axis])
        self.constraints.add_linear_cost(west, east, _ROOM_SIZE_COST)
        top = box.position[1 - axis]
        self.obstacles.append(
            _CompactionObstacle(
                x=box.position[axis],
                west_variable=west,
                east_variable=east,
                east_offset=0,
                top=top,
                bottom=top + box.size[1 - axis] + 1,
            )
        )

    def _add_road(self, polyline: RoadPolyline, center_doors: bool) -> dict[int, int]:
        """Add a variable for each segment that this pass moves. Return them by segment index."""
        lanes, last_index = polyline.lanes, len(polyline.lanes) - 1
        start_port, end_port = polyline.ports
        variables = {
            index: self.constraints.add_variable(lane)
            for index, lane in enumerate(lanes)
            if polyline.get_axis(index) == self.axis
        }
        # Segment i runs from bounds[i] to bounds[i + 2]: an adjacent segment's lane or a room edge.
        bounds = [
            self._get_edge_coordinate(start_port),
            *lanes,
            self._get_edge_coordinate(end_port),
        ]
        for index in range(last_index + 1):
            start, end = bounds[index], bounds[index + 2]
            if index in variables:
                ends = [(start, index == 0), (end, index == last_index)]
                (top, has_top_door), (bottom, has_bottom_door) = ends if start < end else ends[::-1]
                # A room's obstacle covers its doors, so a road of only doors occupies no rows.
                top += has_top_door
                if not has_bottom_door:
                    bottom += self.road_width + 1
                if top < bottom:
                    self.obstacles.append(
                        _CompactionObstacle(
                            x=lanes[index],
                            west_variable=variables[index],
                            east_variable=variables[index],
                            east_offset=self.road_width,
                            top=top,
                            bottom=bottom,
                        )
                    )
                continue
            before = variables[index - 1] if index else self._get_edge_variable(start_port)
            after = (
                variables[index + 1] if index < last_index else self._get_edge_variable(end_port)
            )
            west, east = (before, after) if start < end else (after, before)
            is_jog = 0 < index < last_index and (
                (bounds[index - 1] < lanes[index]) == (lanes[index] < bounds[index + 3])
            )
            self.constraints.add_linear_cost(west, east, _JOG_COST if is_jog else _ROAD_COST)
            if is_jog:
                self.jogs.add((west, east))
            # Two doors that are both adjacent to a single bend would touch diagonally.
            if last_index == 1 and self._measure_gap_to_bend(polyline, 1 - index) < 2:
                min_gap = 2 + self.road_width * (west in variables.values())
                self.constraints.require_minimum(west, east, min_gap)
        for port, index in zip(polyline.ports, (0, last_index)):
            if index in variables:
                self._constrain_door(port, variables[index], center_doors)
        return variables

    def _measure_gap_to_bend(self, polyline: RoadPolyline, port_index: int) -> int:
        """Return the cell count between the box at `port_index` and the only bend of `polyline`."""
        port, bend = polyline.ports[port_index], polyline.lanes[1 - port_index]
        edge = self._get_edge_coordinate(port)
        return bend - edge if port.side.is_increasing else edge - bend - self.road_width

    def _get_edge_coordinate(self, port: RoadPort) -> int:
        """Return the coordinate of the box edge that contains `port`."""
        box, axis = self.boxes[port.room], 1 - port.side.is_horizontal
        return box.position[axis] + box.size[axis] * port.side.is_increasing

    def _get_edge_variable(self, port: RoadPort) -> int:
        """Return the variable of the box edge that contains `port`."""
        return 2 * port.room + port.side.is_increasing

    def _constrain_door(self, port: RoadPort, lane_variable: int, center_door: bool) -> None:
        """Keep `lane_variable` on the door site of `port`, or else within its wall."""
        west, east, box = 2 * port.room, 2 * port.room + 1, self.boxes[port.room]
        if site := port.door_site:
            self.constraints.require_range(west, lane_variable, site.first_lane, site.first_lane)
            return
        door_count = self.door_counts[port.room, port.side]
        west_margin, east_margin = compute_corner_margins(
            box.min_size[self.axis], port.side, door_count, self.road_width
        )
        self.constraints.require_minimum(west, lane_variable, west_margin)
        self.constraints.require_minimum(lane_variable, east, east_margin + self.road_width)
        if center_door and door_count == 1:
            center = (box.size[self.axis] - self.road_width) // 2
            self.constraints.add_deviation_cost(west, lane_variable, center, _DOOR_OFFSET_COST)

    def _add_separation_constraints(self, clearance: int) -> int:
        """Preserve the west-to-east order of the obstacles. Return the west border's variable."""
        constraints = self.constraints
        west_border, east_border = constraints.add_variable(), constraints.add_variable()
        map_width_cost = _ROAD_COST * math.isqrt(len(self.boxes))
        constraints.add_linear_cost(west_border, east_border, map_width_cost)
        obstacles = sorted(self.obstacles, key=lambda obstacle: obstacle.x)
        row_ranges = [(obstacle.top, obstacle.bottom) for obstacle in obstacles]
        _, compressed_ranges = np.unique(row_ranges, return_inverse=True)
        # Sweep from west to east. The skyline holds the last obstacle's index in each row, or -1.
        skyline = np.full(compressed_ranges.max(), -1)
        for index, (top, bottom) in enumerate(compressed_ranges.tolist()):
            obstacle = obstacles[index]
            for visible_index in dict.fromkeys(skyline[top:bottom].tolist()):
                if visible_index < 0:
                    constraints.require_minimum(west_border, obstacle.west_variable, 1)
                    continue
                visible = obstacles[visible_index]
                pair = visible.east_variable, obstacle.west_variable
                is_room_and_road = visible.east_offset != obstacle.east_offset
                gap = visible.east_offset + 1 + clearance * is_room_and_road
                constraints.require_minimum(*pair, 0 if pair in self.jogs else gap)
            skyline[top:bottom] = index
        for visible_index in dict.fromkeys(skyline[skyline >= 0].tolist()):
            visible = obstacles[visible_index]
            constraints.require_minimum(visible.east_variable, east_border, visible.east_offset + 1)
        return west_border
