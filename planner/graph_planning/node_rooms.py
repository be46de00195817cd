"""Sample a floor for each node, with enough door sites for its edges."""

import itertools
from collections import Counter
from collections.abc import Sequence
from random import Random

import attrs

from planner.errors import PlanError
from planner.graph_layout.room_specs import (
    RoomShapeSpec,
    compute_doors_per_side,
    has_recessed_door,
    select_door_sites,
)
from planner.graph_planning.node_specs import NodeSpec
from planner.model import Room
from planner.rng import choose_integer, shuffle_copy
from planner.rooms.door_sites import describe_terrain_barrier
from planner.rooms.shapes import apply_shape, get_min_shape_side
from planner.rooms.templates import Template
from planner.validation import format_value


@attrs.frozen
class NodeRoomSampler:
    """Samples the floors of `nodes` for each attempt at a drawing."""

    nodes: Sequence[NodeSpec]
    road_width: int

    def sample_shapes(self, max_side: int, rng: Random) -> list[RoomShapeSpec]:
        """Return a shape for each node. `max_side` bounds a free room, if its doors allow."""
        variants_by_node = self._assign_templates(rng)
        shapes = []
        for index, node in enumerate(self.nodes):
            if node.room.pool:
                shapes.append(RoomShapeSpec.from_variants(variants_by_node[index]))
            elif node.room.size:
                shapes.append(self._create_sized_shape(node, node.room.size))
            else:
                shapes.append(self._sample_free_shape(node, max_side, rng))
        return shapes

    def _assign_templates(self, rng: Random) -> dict[int, list[Room]]:
        """Return the usable orientations of one template for each node that has a pool.

        Nodes with the fewest choices go first, and each takes a template with the fewest uses.
        """
        choices = {
            index: self._find_usable_variants(node)
            for index, node in enumerate(self.nodes)
            if node.room.pool
        }
        use_counts, variants_by_node = Counter[Template](), {}
        for index in sorted(shuffle_copy(rng, choices), key=lambda index: len(choices[index])):
            template = min(shuffle_copy(rng, choices[index]), key=use_counts.__getitem__)
            use_counts[template] += 1
            variants_by_node[index] = shuffle_copy(rng, choices[index][template])
        return variants_by_node

    def _find_usable_variants(self, node: NodeSpec) -> dict[Template, list[Room]]:
        usable = {
            template: [room for room in template.variants if self._has_door_sites(room, node)]
            for template in node.room.pool
        }
        if not any(usable.values()):
            rooms = [room for template in node.room.pool for room in template.variants]
            pool_subject = f"the best template of roles[{node.room.role!r}]"
            subject = "its template" if node.has_own_template else pool_subject
            raise self._create_door_error(node, subject, rooms)
        return {template: rooms for template, rooms in usable.items() if rooms}

    def _has_door_sites(self, room: Room, node: NodeSpec) -> bool:
        sides = Counter(site.direction for site in select_door_sites(room, self.road_width))
        return sides.total() >= node.door_count and sides >= node.sides

    def _create_sized_shape(self, node: NodeSpec, size: tuple[int, int]) -> RoomShapeSpec:
        if min(size) >= self._compute_min_wall_length(node):
            return RoomShapeSpec(size, size, size)
        if not self._has_door_sites(room := Room.rect(0, 0, *size), node):
            raise self._create_door_error(node, f"size={size}", [room])
        return RoomShapeSpec.from_variants([room])

    def _sample_free_shape(self, node: NodeSpec, max_side: int, rng: Random) -> RoomShapeSpec:
        wall_length, door_count = self._compute_min_wall_length(node), node.door_count
        required_side = next(
            side for side in itertools.count(wall_length) if side * side >= node.min_cell_count
        )
        upper = max(max_side, required_side)
        # One more cell keeps doors off both corners, and a hub needs wall for its neighbors.
        preferred_side = max(wall_length + 1, door_count + 2 * (door_count > 3))
        lower = max(node.room.side_range[0], required_side, min(preferred_side, upper))
        size = choose_integer(rng, lower, upper), choose_integer(rng, lower, upper)
        if shaped := self._sample_shaped_room(node, size, rng):
            return RoomShapeSpec.from_variants([shaped])
        if wall_length > max_side:
            # A hub that has to grow may grow until its neighbors can line up along it.
            upper = max(upper, compute_doors_per_side(door_count) * (max_side + 1))
        return RoomShapeSpec(size, (lower, lower), (upper, upper))

    def _sample_shaped_room(
        self, node: NodeSpec, size: tuple[int, int], rng: Random
    ) -> Room | None:
        """Return a room of `size` in one of the node's shapes, or None for a rectangle."""
        spec, road_width = node.room, self.road_width
        # If rectangles are not allowed, the room grows until it takes the shape and its doors.
        growth_count = 1 if spec.allows_rectangle else 4 * (node.door_count + 1) * (road_width + 1)
        for shape in itertools.islice(spec.sample_choices(rng), len(set(spec.shapes) - {"rect"})):
            if shape == "rect" or not isinstance(shape, str):
                break
            min_side = 1 if spec.allows_rectangle else get_min_shape_side(shape, road_width)
            for growth in range(growth_count):
                width, height = (max(side, min_side) + growth for side in size)
                room = apply_shape(Room.rect(0, 0, width, height), shape, road_width, rng)
                if (
                    room
                    and len(room.cells) >= node.min_cell_count
                    and self._has_door_sites(room, node)
                ):
                    return room
        return None

    def _compute_min_wall_length(self, node: NodeSpec) -> int:
        """Return the side that a rectangle needs for its doors, each with a wall cell beside it."""
        doors_per_side = max(compute_doors_per_side(node.door_count), *node.sides.values(), 0)
        return doors_per_side * (self.road_width + 1)

    def _create_door_error(self, node: NodeSpec, subject: str, rooms: Sequence[Room]) -> PlanError:
        road_width, prefix = self.road_width, f"room {format_value(node.name)}"
        if all(barriers := [describe_terrain_barrier(room, road_width) for room in rooms]):
            return PlanError(f"{prefix} has {subject}, but {barriers[0]}")
        site_count = max(len(select_door_sites(room, road_width)) for room in rooms)
        if site_count >= node.door_count:
            sides = ", ".join(side.name.lower() for side in node.sides.elements())
            return PlanError(
                f"{prefix} has roads with side {sides}, but {subject} has no door sites there: "
                "mark more doors, allow rotate=True or change a side"
            )
        advice = "make it larger, mark more doors or give it fewer neighbours"
        if all(room.marks and has_recessed_door(room, road_width) for room in rooms):
            advice = "a door mark in a recess must face straight out; move it to an outer wall"
        return PlanError(
            f"{prefix} needs {node.door_count} doors, but {subject} has {site_count} door sites "
            f"with road_width={road_width}: {advice}"
        )
