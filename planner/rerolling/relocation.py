"""Give one room at a time a new floor and new roads, or leave it as it was."""

from collections.abc import Iterable, Mapping, Sequence

import attrs

from planner.geometry.cells import collect_adjacent_cells
from planner.model import Box, Cell, Door, Level, Road, Room, Spawn, Tile
from planner.pipeline.draft import Draft
from planner.rerolling.contents import Content, move_contents
from planner.rerolling.floor_candidates import FloorSampler, RemovedRoom
from planner.rng import shuffle_copy
from planner.rooms.clearance import Clearance, find_door_entries
from planner.rooms.door_sites import list_single_lane_sites
from planner.rooms.footprints import expand_to_footprint
from planner.routing.occupancy import PASSAGE, ROOM, SOLID, erase_road, mark_road

# How many cells longer than before a road may be. Each failed candidate allows one more.
_MAX_EXTRA_LENGTH = 3


class Relocator:
    """The current version of each object of `level`, keyed by the original."""

    def __init__(self, level: Level, sampler: FloorSampler, draft: Draft) -> None:
        self._level, self._sampler, self._rng = level, sampler, draft.rng
        self._router, self._grid = draft.router, draft.router.grid
        self.index_by_room = {room: index for index, room in enumerate(level.rooms)}
        #: Only the roads that were rebuilt.
        self.roads: dict[Road, Road] = {}
        self.unpaired_doors = {door: door for door in level.unpaired_doors}
        self.contents: dict[Content, Content] = {item: item for item in level.keys + level.spawns}
        #: The original contents of each original room and road.
        self.contents_by_owner: dict[Room | Road, list[Content]] = {}
        for content in self.contents:
            owner = level.at(content.cell)
            if isinstance(owner, Door):
                owner = level.road_of(owner) or owner.room
            if owner:
                self.contents_by_owner.setdefault(owner, []).append(content)
        for room in level.rooms:
            self._paint_terrain(room, ROOM)
        for _, cells in level.patches:
            cells.paint(self._grid, ROOM)
        self._paint_passages(level.roads, level.unpaired_doors, PASSAGE)

    def has_solid_spawn(self, room: Room) -> bool:
        """Return whether the original `room` holds a solid spawn."""
        contents = self.contents_by_owner.get(room, ())
        return any(isinstance(content, Spawn) and content.solid for content in contents)

    def relocate_room(self, old: Room) -> bool:
        """Replace the original room `old` with the first candidate that works, if there is one."""
        level = self._level
        roads = list(filter(None, map(level.road_of, level.doors_of(old))))
        unpaired = [door for door in level.unpaired_doors if door.room == old]
        stairs = [cell for cell in (level.stairs_up, level.stairs_down) if cell in old.cells]
        self._paint_room(old, SOLID)
        self._paint_passages(roads, unpaired, SOLID)
        if any(road.doors[0].branch for road in roads):
            # Roads that share cells with the erased ones have lost those on the grid.
            self._paint_passages((road for road in level.roads if road not in roads), (), PASSAGE)
        removed = RemovedRoom(old, stairs, self._grid, any(road.length < 2 for road in roads))
        for attempt, room in enumerate(self._sampler.iterate_candidates(removed, self._rng)):
            # Rooms are equal by value, so a new one must differ from every original.
            if room in self.index_by_room and not (room == old and self._sampler.keeps_floor(old)):
                continue
            extra_length = 0 if self._sampler.is_grid else _MAX_EXTRA_LENGTH + attempt
            if self._try_candidate(old, room, roads, unpaired, extra_length):
                return True
        self._router.set_room(self.index_by_room[old], old)
        self._paint_room(old, ROOM)
        self._paint_passages(roads, unpaired, PASSAGE)
        return False

    def _try_candidate(
        self,
        old: Room,
        room: Room,
        roads: Sequence[Road],
        unpaired: Sequence[Door],
        extra_length: int,
    ) -> bool:
        """Put `room` on the grid with all that `old` had. On failure, leave the grid as it was."""
        self._paint_room(room, ROOM)
        self._router.set_room(self.index_by_room[old], room)
        built = self._rebuild_roads(roads, old, extra_length)
        doors = self._move_doors(unpaired, room) if len(built) == len(roads) else {}
        is_complete = len(built) == len(roads) and len(doors) == len(unpaired)
        if is_complete and self._move_contents(old, room, built, doors.values()):
            self.roads |= built
            self.unpaired_doors |= doors
            return True
        for door in doors.values():
            door.paint(self._grid, SOLID)
        self._paint_room(room, SOLID)
        for road in built.values():
            erase_road(self._grid, road)
        return False

    def _rebuild_roads(
        self, roads: Sequence[Road], moved_room: Room, extra_length: int
    ) -> dict[Road, Road]:
        """Return a new road for each of `roads`, up to the first that has no short route."""
        built: dict[Road, Road] = {}
        for old in sorted(roads, key=lambda road: road.length):
            first, second = (self.index_by_room[room] for room in old.rooms)
            if (edge := self._router.build_road(first, second)) is None:
                break
            road = edge.get_road_from(first)
            neighbor_contents = self.contents_by_owner.get(old.other(moved_room), ())
            occupied = {self.contents[content].cell for content in neighbor_contents}
            is_too_long = road.length > old.length + extra_length
            if is_too_long or not occupied.isdisjoint(self._find_entries(road.doors)):
                erase_road(self._grid, road)
                break
            a, b = (attrs.evolve(new, kind=door.kind) for new, door in zip(road.doors, old.doors))
            built[old] = attrs.evolve(
                road, doors=(a, b), one_way=old.one_way, properties=old.properties
            )
        return built

    def _move_doors(self, unpaired: Sequence[Door], room: Room) -> dict[Door, Door]:
        """Give `room` a door for as many of `unpaired` as fit, in the same wall if possible."""
        moved, road_width = {}, self._router.road_width
        map_box = Box(0, 0, *self._grid.shape[::-1])
        for old in unpaired:
            sites = shuffle_copy(self._rng, list_single_lane_sites(room, road_width))
            for site in sorted(sites, key=lambda site: site.direction is not old.direction):
                door = site.create_door(room, road_width)
                surroundings = door.box().expand(1)
                if map_box.contains(surroundings) and all(
                    self._grid.item(y, x) == SOLID or (x, y) in room.cells
                    for x, y in surroundings.list_cells()
                ):
                    moved[old] = attrs.evolve(door, kind=old.kind, drop=old.drop)
                    door.paint(self._grid, PASSAGE)
                    break
        return moved

    def _move_contents(
        self, old: Room, room: Room, roads: Mapping[Road, Road], unpaired: Iterable[Door]
    ) -> bool:
        """Move the contents of `old` and of its roads, if all of them fit."""
        stairs = self._level.stairs_up, self._level.stairs_down
        reserved = self._find_entries(door for road in roads.values() for door in road.doors)
        reserved.update(stairs, self._find_entries(unpaired))
        contents = self.contents_by_owner.get(old, [])
        clearance = Clearance(room.cells.__contains__, self._router.road_width, set(stairs))
        moves = [(contents, move_contents(contents, old, room, reserved, clearance, self._rng))]
        moves += [self.move_road_contents(before, road) for before, road in roads.items()]
        if any(moved is None for _, moved in moves):
            return False
        for contents, moved in moves:
            self.contents.update(zip(contents, moved or ()))
        return True

    def move_road_contents(
        self, old: Road, new: Road
    ) -> tuple[list[Content], list[Content] | None]:
        """Return the original contents of `old`, and the same on `new` if they fit."""
        contents = self.contents_by_owner.get(old, [])
        clearance = Clearance(new.cells.__contains__, self._router.road_width, set())
        return contents, move_contents(contents, old, new, set(), clearance, self._rng)

    def _paint_room(self, room: Room, value: int) -> None:
        expand_to_footprint(room).paint(self._grid, value)
        self._paint_terrain(room, value)

    def _paint_terrain(self, room: Room, value: int) -> None:
        for terrain, cells in room.patches:
            if terrain.tile is not Tile.WALL:
                cells.paint(self._grid, value)

    def _paint_passages(self, roads: Iterable[Road], doors: Iterable[Door], value: int) -> None:
        """Set the cells of `doors`, and of the current version of each of `roads`, to `value`."""
        for road in roads:
            mark_road(self._grid, self.roads.get(road, road), value)
        for door in doors:
            door.paint(self._grid, value)

    def _find_entries(self, doors: Iterable[Door]) -> set[Cell]:
        """Return the cells beside `doors`, and those that a body covers just inside them."""
        doors = list(doors)
        adjacent = collect_adjacent_cells(cell for door in doors for cell in door.cells)
        return adjacent | find_door_entries(doors, self._router.road_width)
