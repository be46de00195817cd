"""A level: its objects, the data derived from them, and constant-time lookups."""

import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import networkx as nx
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.geometry.cells import Cell, CellSet
from planner.geometry.direction import Direction
from planner.model.contents import Key, Lock, Spawn
from planner.model.door import Door
from planner.model.edited_cells import EditedCells
from planner.model.frozen_mapping import FrozenMapping
from planner.model.object_ids import IdTable, LevelObject, ObjectLists
from planner.model.pretty import print_as_repr
from planner.model.raster import label_cells_by_owner, rasterise
from planner.model.road import Road, infer_road_width
from planner.model.room import Room
from planner.model.terrain import Patch, group_cells_by_terrain_name, normalize_patches
from planner.model.text import render_text
from planner.model.tiles import is_transparent, is_walkable
from planner.validation import format_value, validate_cell, validate_instance, validate_integer

# An alias, because `nx.Graph[Room]` fails when `help()` or Sphinx evaluates it.
type RoomGraph = nx.Graph[Room]
type RoomDiGraph = nx.DiGraph[Room]


@attrs.frozen(repr=False, cache_hash=True)
class Level:
    """Rooms and the roads between them. `str(level)` is the map as text.

    The graph, the arrays and the lookup tables are built on first use.
    """

    #: The number of columns in the map.
    width: int
    #: The number of rows in the map.
    height: int
    #: The seed that reproduces this level.
    seed: int | str
    #: Every room.
    rooms: tuple[Room, ...]
    #: Every road.
    roads: tuple[Road, ...]
    #: The room where the player arrives.
    start: Room
    #: The room where the player leaves.
    exit: Room
    #: A cell of `start`.
    stairs_up: Cell
    #: A cell of `exit`, never the same as `stairs_up`.
    stairs_down: Cell
    #: Rooms that no road could reach. They are not on the map.
    pruned: tuple[Room, ...] = ()
    #: Locks. Those from `add_locks` come first, in the order that the player opens them.
    locks: tuple[Lock, ...] = ()
    #: Items, monsters and traps.
    spawns: tuple[Spawn, ...] = ()
    _keys: tuple[Key, ...] = attrs.field(default=(), eq=False, kw_only=True)
    #: Every key: those given, and one at the `key` of each lock that has none there.
    keys: tuple[Key, ...] = attrs.field(init=False)
    # Passed as `terrain`, a dict from `Terrain` to cells. It excludes the rooms' own patches.
    patches: tuple[Patch, ...] = attrs.field(
        default=(), converter=normalize_patches, alias="terrain", kw_only=True
    )
    #: The cells that `generate` was restricted to, or None. Lakes and rerolls stay inside them too.
    outline: CellSet | None = attrs.field(default=None, kw_only=True)
    #: The planned road width, which lakes and rerolls preserve. Inferred from the doors by default.
    road_width: int = attrs.field(kw_only=True)
    #: Doors with no road, such as one behind a collapse. They are not in `doors`.
    unpaired_doors: tuple[Door, ...] = attrs.field(default=(), kw_only=True)
    #: The options that shaped its rooms and roads, such as `layout`, if they were given. `reroll`
    #: uses them. They do not count for equality.
    settings: Mapping[str, Any] = attrs.field(default=FrozenMapping(), eq=False, kw_only=True)
    edited_cells: EditedCells = attrs.field(default=EditedCells(), eq=False, kw_only=True)
    id_table: IdTable = attrs.field(default=None, eq=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        # `attrs.evolve` passes the table of the level that it copies.
        lists, table = ObjectLists(self.rooms, self.roads, self.unpaired_doors), self.id_table
        if table is None:
            object.__setattr__(self, "id_table", IdTable.from_lists(lists))
        elif not all(map(operator.is_, lists, table.lists)):
            object.__setattr__(self, "id_table", table.derive(lists))

    @road_width.default
    def _infer_road_width(self) -> int:
        return infer_road_width(self.roads)

    @keys.default
    def _collect_keys(self) -> tuple[Key, ...]:
        key_cells = {key.cell for key in self._keys}
        implied_keys = {
            lock.key: Key(lock.name, lock.key)
            for lock in self.locks
            if lock.key is not None and lock.key not in key_cells
        }
        return *implied_keys.values(), *self._keys

    @cached_property
    def terrain(self) -> Mapping[str, CellSet]:
        """The cells of each terrain on the map, by name. It includes the rooms' terrain."""
        return group_cells_by_terrain_name(self.list_patches())

    def list_patches(self) -> list[Patch]:
        # The rooms' terrain patches, followed by the level's.
        return [patch for room in self.rooms for patch in room.patches] + list(self.patches)

    @cached_property
    def doors(self) -> tuple[Door, ...]:
        """The doors of the roads, two for each."""
        return tuple(door for road in self.roads for door in road.doors)

    @property
    def all_doors(self) -> tuple[Door, ...]:
        """`doors`, followed by `unpaired_doors`."""
        return self.doors + self.unpaired_doors

    @cached_property
    def graph(self) -> RoomGraph:
        """A frozen networkx graph of the rooms.

        Each edge has all its `roads`, the shortest as `road`, and that road's length as `weight`.
        """
        return _populate_graph(nx.Graph(), self.rooms, [(road.doors, road) for road in self.roads])

    @cached_property
    def digraph(self) -> RoomDiGraph:
        """Like `graph`, but directed, with an edge for each direction that can be walked."""
        edges = [(road.doors, road) for road in self.roads]
        edges += [((b, a), road) for (a, b), road in edges if not road.one_way]
        return _populate_graph(nx.DiGraph(), self.rooms, edges)

    @cached_property
    def is_directed(self) -> bool:
        """Whether any road is one-way."""
        return any(road.one_way for road in self.roads)

    @cached_property
    def drop_doors(self) -> list[Door]:
        # The doors that cannot be entered from below.
        top_doors = [road.doors[0] for road in self.roads if road.one_way]
        return top_doors + [door for door in self.unpaired_doors if door.drop]

    @cached_property
    def grid(self) -> NDArray[np.uint8]:
        """A read-only array of `Tile` values, indexed [y, x]."""
        size = self.width, self.height
        stairs = self.stairs_up, self.stairs_down
        return _make_read_only(rasterise(size, self.id_table.lists, self.list_patches(), stairs))

    @cached_property
    def walkable(self) -> NDArray[np.bool_]:
        """A mask of the walkable cells, indexed [y, x]. It includes doors, locked or not."""
        return _make_read_only(is_walkable(self.grid))

    @cached_property
    def transparent(self) -> NDArray[np.bool_]:
        """A mask of the transparent cells, indexed [y, x]: all except wall and secret doors."""
        return _make_read_only(is_transparent(self.grid))

    def at(self, cell: Cell) -> Room | Door | Road | None:
        """Return the object that owns `cell`, or None for wall, water and cells outside the map.

        If the two doors of a road share `cell`, return the first.
        """
        x, y = validate_cell("cell", cell)
        if 0 <= x < self.width and 0 <= y < self.height:
            return self._owners[self._owner_labels.item(y, x)]
        return None

    def room(self, name: Hashable) -> Room:
        """Return the room named `name`."""
        try:
            return self._room_by_name[name]
        except KeyError, TypeError:
            if name is not None and any(room.name == name for room in self.pruned):
                raise PlanError(
                    f"room {format_value(name)} was pruned: no road reaches it"
                ) from None
            names = format_value(list(self._room_by_name))
            raise PlanError(
                f"no room is named {format_value(name)}: the names are {names}"
            ) from None

    def tagged(self, tag: str) -> tuple[Room, ...]:
        """Return the rooms that have `tag`."""
        return self._rooms_by_tag.get(validate_instance("tag", tag, str), ())

    def neighbors(self, room: Room, direction: Direction | None = None) -> tuple[Room, ...]:
        """Return the room that each door of `room` leads to, optionally only in `direction`."""
        doors, rooms = _get_entry(self._exits_by_room, room, "room")
        if direction is None:
            return rooms
        validate_instance("direction", direction, Direction)
        return tuple(other for door, other in zip(doors, rooms) if door.direction is direction)

    def doors_of(self, room: Room) -> tuple[Door, ...]:
        """Return the doors of `room`, in the order of `neighbors(room)`."""
        return _get_entry(self._exits_by_room, room, "room")[0]

    def road_of(self, door: Door) -> Road | None:
        """Return the road that `door` belongs to, or None if it is in `unpaired_doors`."""
        return _get_entry(self._road_by_door, door, "door")

    def list_roads(self, doors: Iterable[Door]) -> list[Road]:
        # The roads that closing `doors` blocks, without duplicates.
        roads: list[Road | None] = []
        for door in doors:
            roads += map(self.road_of, self.list_sharing_doors(door))
            if door.branch:
                roads += (
                    road for road in self.roads if road.doors[0].branch and door.cell in road.cells
                )
        return list(dict.fromkeys(filter(None, roads)))

    def list_sharing_doors(self, door: Door) -> list[Door]:
        # The doors on the cells of `door`, itself included.
        road = self.road_of(door)
        candidates = self.all_doors if door.branch else road.doors if road else (door,)
        return [other for other in candidates if other.cell == door.cell]

    def get_id(self, obj: LevelObject) -> int:
        """Return the id of a room, a door or a road. It is stable across changes and saves."""
        try:
            return self.id_table.id_by_object[obj]
        except KeyError, TypeError:
            raise PlanError(
                f"{format_value(obj)} is not a room, a door or a road of this level: take one "
                "from the level, or keep its id from before the change"
            ) from None

    def get_object(self, object_id: int) -> LevelObject | None:
        """Return the room, door or road that has `object_id`, or None if it no longer exists."""
        return self.id_table.object_by_id.get(validate_integer("object_id", object_id, 0))

    def road_between(self, a: Room, b: Room) -> Road | None:
        """Return the shortest road between `a` and `b`, or None if they are not neighbors."""
        _get_entry(self._exits_by_room, a, "room")
        _get_entry(self._exits_by_room, b, "room")
        road: Road | None = self.graph.get_edge_data(a, b, {}).get("road")
        return road

    def lock_of(self, door: Door) -> Lock | None:
        """Return the lock on `door`, or None."""
        _get_entry(self._road_by_door, door, "door")
        return self._lock_by_door.get(door)

    def build_outline_mask(self) -> NDArray[np.bool_]:
        # `outline` as a map-sized mask, which is all True if there is no outline.
        inside = np.full((self.height, self.width), self.outline is None)
        if self.outline:
            self.outline.paint(inside, True)
        return inside

    @cached_property
    def query_cache(self) -> dict[Hashable, Any]:
        # Search structures that queries cache here, so that they are freed with the level.
        return {}

    @cached_property
    def _owners(self) -> tuple[LevelObject | None, ...]:
        return None, *self.rooms, *self.roads, *reversed(self.all_doors)

    @cached_property
    def _owner_labels(self) -> NDArray[np.int32]:
        return label_cells_by_owner((self.width, self.height), self._owners)

    @cached_property
    def _room_by_name(self) -> dict[Hashable, Room]:
        return {room.name: room for room in self.rooms if room.name is not None}

    @cached_property
    def _rooms_by_tag(self) -> dict[str, tuple[Room, ...]]:
        rooms: dict[str, list[Room]] = {}
        for room in self.rooms:
            for tag in room.tags:
                rooms.setdefault(tag, []).append(room)
        return {tag: tuple(tagged_rooms) for tag, tagged_rooms in rooms.items()}

    @cached_property
    def _exits_by_room(self) -> dict[Room, tuple[tuple[Door, ...], tuple[Room, ...]]]:
        exits: dict[Room, tuple[list[Door], list[Room]]] = {room: ([], []) for room in self.rooms}
        for road in self.roads:
            for door, far_door in (road.doors, road.doors[::-1]):
                doors, rooms = exits[door.room]
                doors.append(door)
                rooms.append(far_door.room)
        return {room: (tuple(doors), tuple(rooms)) for room, (doors, rooms) in exits.items()}

    @cached_property
    def _road_by_door(self) -> dict[Door, Road | None]:
        paired = {door: road for road in self.roads for door in road.doors}
        return paired | dict.fromkeys(self.unpaired_doors)

    @cached_property
    def _lock_by_door(self) -> dict[Door, Lock]:
        return {door: lock for lock in self.locks for door in lock.doors}

    def __str__(self) -> str:
        return render_text(self.grid, self.locks, self.keys, self.spawns, self.drop_doors)

    def __repr__(self) -> str:
        counts = f"{len(self.rooms)} rooms, {len(self.roads)} roads"
        return f"Level({self.width}x{self.height}, {counts}, seed={format_value(self.seed)})"

    _repr_pretty_ = print_as_repr


def _populate_graph[G: RoomGraph](
    graph: G, rooms: Iterable[Room], edges: Sequence[tuple[tuple[Door, Door], Road]]
) -> G:
    """Add `rooms` and `edges`, which are (door pair, road), to `graph`, and return it frozen."""
    graph.add_nodes_from(rooms)
    graph.add_edges_from(
        (a.room, b.room, {"road": road, "weight": road.length, "roads": (road,)})
        for (a, b), road in edges
    )
    # Merging parallel roads is slow and few levels have any, so detect them by counting first.
    adjacency_count = sum(len(neighbors) for _, neighbors in graph.adjacency())
    if adjacency_count < len(edges) * (1 if graph.is_directed() else 2):
        for _, _, edge in graph.edges(data=True):
            edge["roads"] = ()
        for (a, b), road in edges:
            roads = (*graph[a.room][b.room]["roads"], road)
            shortest = min(roads, key=lambda road: road.length)
            graph.add_edge(a.room, b.room, road=shortest, weight=shortest.length, roads=roads)
    nx.freeze(graph)
    return graph


def _get_entry[K, V](table: Mapping[K, V], key: K, type_name: str) -> V:
    """Return `table[key]`, or raise PlanError if `key` is not a `type_name` of the level."""
    try:
        return table[key]
    except KeyError, TypeError:
        raise PlanError(
            f"{format_value(key)} is not a {type_name} of this level: "
            f"take one from level.{type_name}s"
        ) from None


def _make_read_only[T: np.generic](array: NDArray[T]) -> NDArray[T]:
    array.setflags(write=False)
    return array
