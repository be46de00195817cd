"""The placement and routing stages of `reroll`, and the level that their draft becomes."""

from collections.abc import Set

import attrs

from planner.errors import PlanError
from planner.model import Box, Cell, Door, DoorKind, Level, Road, Room, Spawn, replace
from planner.model.door import attach_door
from planner.model.edited_cells import EditedCells
from planner.model.road import attach_road
from planner.model.room import CORRIDOR_TAG
from planner.model.terrain import WATER, subtract_cells_from_patches
from planner.pipeline.draft import Draft
from planner.pipeline.road_routing import attach_roads
from planner.rerolling.floor_candidates import FloorSampler
from planner.rerolling.relocation import Relocator
from planner.rng import shuffle_copy
from planner.rooms.footprints import expand_to_footprint
from planner.routing.occupancy import mark_road
from planner.settings import Settings
from planner.validation import format_value


class RerollStages:
    """Replaces `rooms` of `level` in `draft`. `given` holds only the options of this call."""

    def __init__(
        self, level: Level, rooms: Set[Room], given: Settings, sampler: FloorSampler, draft: Draft
    ) -> None:
        self._level, self._rooms, self._given, self._sampler = level, rooms, given, sampler
        self._relocator = Relocator(level, sampler, draft)
        #: The original road that each edge of the draft's graph replaces.
        self._road_by_edge: dict[frozenset[int], Road] = {}

    def place_rooms(self, draft: Draft) -> None:
        """Relocate the rooms. Raise PlanError if too few of them can get a new floor."""
        level, sampler, relocator = self._level, self._sampler, self._relocator
        pending = shuffle_copy(draft.rng, (room for room in level.rooms if room in self._rooms))
        # A room may find space once its neighbors have moved.
        for _ in range(2):
            pending = [room for room in pending if not relocator.relocate_room(room)]
        has_floor_options = self._given.room_size is not None or self._given.shapes is not None
        for room in pending:
            is_required = has_floor_options or len(pending) == len(self._rooms)
            if is_required and not sampler.keeps_floor(room):
                advice = ", or widen room_size or shapes" if has_floor_options else ""
                raise PlanError(
                    f"no new floor for {format_value(room)} leaves space for its roads and its "
                    f"contents: leave it out of rooms{advice}"
                )
        rooms = list(draft.router.rooms.values())
        frozen_rooms, dry_rooms = set(), set()
        for index, (old, new) in enumerate(zip(level.rooms, rooms)):
            has_old_floor = new is old or sampler.keeps_floor(old)
            if has_old_floor or not self._allows_neck(old):
                frozen_rooms.add(index)
            if (
                old in self._rooms
                and self._given.water is not None
                and CORRIDOR_TAG not in old.tags
            ):
                rooms[index] = _remove_ponds(new)
            elif has_old_floor:
                dry_rooms.add(index)
        draft.rooms = rooms
        draft.frozen_rooms, draft.dry_rooms = frozen_rooms, dry_rooms
        draft.dry_cells = self._list_dry_cells()

    def route_roads(self, draft: Draft) -> None:
        """Give `draft` the rebuilt roads. Every other road and terrain becomes an obstacle."""
        level, relocator = self._level, self._relocator
        roads = []
        for old, road in relocator.roads.items():
            a, b = self._get_room_indices(old)
            if self._road_by_edge.setdefault(frozenset((a, b)), old) is old:
                roads.append(
                    (a, b, _reset_door_kinds(road) if self._given.doors is not None else road)
                )
        attach_roads(draft, roads)
        assert draft.outline is not None
        for road in set(level.roads).difference(self._road_by_edge.values()):
            mark_road(draft.outline, relocator.roads.get(road, road), False)
        for door in relocator.unpaired_doors.values():
            door.paint(draft.outline, False)
        for _, cells in level.patches:
            cells.paint(draft.outline, False)

    def build_level(self, draft: Draft) -> Level:
        """Return the level with the rooms and roads of the finished `draft`."""
        level, relocator = self._level, self._relocator
        rooms = {old: new for old, new in zip(level.rooms, draft.rooms) if new is not old}
        roads = {old: self._finish_road(old, draft) for old in relocator.roads}
        doors = {
            old: attach_door(new, rooms.get(old.room, old.room))
            for old, new in relocator.unpaired_doors.items()
            if new is not old
        }
        if level.patches or level.edited_cells != EditedCells():
            road_doors = [door for road in roads for door in road.doors]
            parts: list[Room | Road | Door] = [*rooms, *roads, *road_doors, *doors]
            vacated = {cell for part in parts for cell in part.cells}
            # Cells that another road shares stay in use.
            for road in level.roads:
                if road.doors[0].branch and road not in roads:
                    vacated.difference_update(road.cells, *(door.cells for door in road.doors))
            level = attrs.evolve(
                level,
                terrain=subtract_cells_from_patches(level.patches, vacated),
                edited_cells=level.edited_cells.discard(vacated),
            )
        return replace(level, rooms | roads | doors | relocator.contents)

    def _finish_road(self, old: Road, draft: Draft) -> Road:
        """Return the styled replacement of `old`, and move its contents onto that."""
        relocator, (a, b) = self._relocator, self._get_room_indices(old)
        straight = relocator.roads[old]
        if self._road_by_edge[frozenset((a, b))] is not old:
            return attach_road(straight, draft.rooms[a], draft.rooms[b])
        road: Road = draft.graph.edges[a, b]["road"]
        if road.shape != straight.shape:
            contents, moved = relocator.move_road_contents(old, road)
            if moved is None:
                raise PlanError(
                    f"the contents of {old!r} do not fit its new road: use another seed"
                )
            relocator.contents.update(zip(contents, moved))
        return road

    def _get_room_indices(self, road: Road) -> tuple[int, int]:
        first, second = road.rooms
        return self._relocator.index_by_room[first], self._relocator.index_by_room[second]

    def _list_dry_cells(self) -> list[Cell]:
        """Return the cells of the stairs and contents, and a path around each solid spawn."""
        level = self._level
        cells = [level.stairs_up, level.stairs_down]
        for content in self._relocator.contents.values():
            is_solid = isinstance(content, Spawn) and content.solid
            box = Box.from_cell(content.cell).expand(level.road_width if is_solid else 0)
            cells += box.intersection(Box(0, 0, level.width, level.height)).list_cells()
        return cells

    def _allows_neck(self, room: Room) -> bool:
        """Return False if a neck could meet a solid spawn, or remove a road that has contents."""
        roads = self._level.list_roads(self._level.doors_of(room))
        has_road_contents = any(road in self._relocator.contents_by_owner for road in roads)
        return not (has_road_contents or self._relocator.has_solid_spawn(room))


def _remove_ponds(room: Room) -> Room:
    """Return `room` with floor in place of its ponds, unless the user drew them."""
    if room.fixed_floor or [terrain for terrain, _ in room.patches] != [WATER]:
        return room
    return attrs.evolve(expand_to_footprint(room), patches=())


def _reset_door_kinds(road: Road) -> Road:
    """Return `road` with a built door in each open doorway, except at a junction."""
    first, second = (
        attrs.evolve(door, kind=DoorKind.DOOR)
        if door.kind == DoorKind.OPEN and CORRIDOR_TAG not in door.room.tags
        else door
        for door in road.doors
    )
    return attrs.evolve(road, doors=(first, second))
