"""Choose the start room, the exit room and the cells of their stairs."""

from collections.abc import Iterable, Sequence
from random import Random

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.model import Cell, Room
from planner.model.room import CORRIDOR_TAG
from planner.rng import choose_item
from planner.rooms.secret_areas import has_inner_secret_door
from planner.rooms.stair_rooms import choose_stair_room, list_stair_cells
from planner.routing.road_graph import RoadGraph
from planner.settings import Settings
from planner.validation import format_value, validate_hashable


@attrs.frozen
class StairRooms:
    """The indices of the rooms that must hold the stairs. None lets `place_stairs` choose."""

    start: int | None = None
    exit: int | None = None
    #: The cell of the up stairs, in the room `start`. That room is never pruned.
    anchor: Cell | None = None


def find_stair_rooms(
    rooms: Sequence[Room], settings: Settings, use_roles: bool = True
) -> StairRooms:
    """Return the rooms that `start`, `exit` and `anchor` select. A role's `at` takes precedence."""
    if anchor := settings.anchor:
        start: int | None = _find_anchor_room(anchor, rooms)
    else:
        start = _find_room_index("start", settings.start, rooms)
    exit = _find_room_index("exit", settings.exit, rooms)
    for index, room in enumerate(rooms if settings.roles and use_roles else ()):
        if room.role and (role := settings.roles.get(room.role)):
            start = index if role.at == "start" else start
            exit = index if role.at == "exit" else exit
    return StairRooms(start, exit, anchor)


def _find_anchor_room(anchor: Cell, rooms: Sequence[Room]) -> int:
    """Return the index of the room that contains `anchor`. Raise PlanError if there is none."""
    for index, room in enumerate(rooms):
        if room.x <= anchor[0] < room.x + room.width and anchor in room.cells:
            return index
    raise PlanError(
        f"layout returned no room that contains request.anchor={anchor}: return one that does"
    )


def _find_room_index(parameter: str, room_or_name: object, rooms: Sequence[Room]) -> int | None:
    """Return the index of `room_or_name` in `rooms`, or None if `room_or_name` is None.

    Raise PlanError, naming `parameter`, if no room matches.
    """
    if room_or_name is None:
        return None
    if isinstance(room_or_name, Room) and room_or_name in rooms:
        return rooms.index(room_or_name)
    # Use a dict, because `==` between names of mixed types can raise an exception.
    index_by_name = {room.name: index for index, room in enumerate(rooms)}
    if validate_hashable(parameter, room_or_name) in index_by_name:
        return index_by_name[room_or_name]
    if names := [room.name for room in rooms if room.name is not None]:
        hint = f"the names are {format_value(names)}"
    else:
        hint = "no room has a name; a required template gives its name to its room"
    raise PlanError(f"{parameter}={format_value(room_or_name)} matches no room: {hint}")


def place_stairs(
    graph: RoadGraph, rooms: Sequence[Room], stairs: StairRooms, rng: Random
) -> tuple[Room, Room, Cell, Cell]:
    """Return the start room, the exit room, and the cells of the up and down stairs.

    A room that `stairs` does not specify is chosen far from the other.
    """
    # A pruned room cannot hold stairs. The caller finds it in `level.pruned`.
    start = stairs.start if stairs.start in graph else None
    exit = stairs.exit if stairs.exit in graph else None
    if start is None and exit is not None:
        start = _find_farthest_room(graph, exit, rooms)
    elif start is None:
        # The last room of a breadth-first search from any room lies at one end of the level.
        bfs_order = nx.single_source_shortest_path_length(graph, choose_item(rng, list(graph)))
        start = choose_stair_room(list(bfs_order), rooms.__getitem__)
    if exit is None:
        exit = _find_farthest_room(graph, start, rooms)
    start_room, exit_room = rooms[start], rooms[exit]
    if start_room is exit_room:
        door_cells = _list_door_cells(graph, start, graph[start])
        return start_room, exit_room, *_choose_both_stairs(start_room, door_cells, stairs.anchor)
    start_doors, exit_doors = list[Cell](), list[Cell]()
    if has_inner_secret_door(start_room) or has_inner_secret_door(exit_room):
        route = nx.shortest_path(graph, start, exit)
        start_doors = _list_door_cells(graph, start, [route[1]])
        exit_doors = _list_door_cells(graph, exit, [route[-2]])
    stairs_up = stairs.anchor or _choose_stair_cell(start_room, start_doors)
    return start_room, exit_room, stairs_up, _choose_stair_cell(exit_room, exit_doors)


def _list_door_cells(graph: RoadGraph, room_index: int, neighbors: Iterable[int]) -> list[Cell]:
    """Return the cells of the doors on the roads from `room_index` to `neighbors`."""
    roads = (graph[room_index][neighbor]["road"] for neighbor in neighbors)
    return [cell for road in roads for door in road.doors for cell in door.cells]


def _choose_stair_cell(room: Room, door_cells: Sequence[Cell]) -> Cell:
    """Return the allowed cell nearest to the centre of `room`."""
    x, y = center = room.center
    if not (room.marks or room.patches):
        return center
    cells = list_stair_cells(room, door_cells, 1)
    return min(cells, key=lambda cell: abs(cell[0] - x) + abs(cell[1] - y))


def _choose_both_stairs(
    room: Room, door_cells: Sequence[Cell], anchor: Cell | None
) -> tuple[Cell, Cell]:
    """Return the first and last allowed cells of `room`, or `anchor` and the farther of those."""
    if room.marks or room.patches:
        cells = list_stair_cells(room, door_cells, 2)
    else:
        indices = room.mask.find(1), room.mask.rfind(1)
        cells = [(room.x + index % room.width, room.y + index // room.width) for index in indices]
    ends = cells[0], cells[-1]
    if ends[0] == ends[1]:
        raise PlanError(
            f"{room!r} is too small for both stairs: give it two cells, such as by room_size=(2, 2)"
        )
    up = anchor or ends[0]
    return up, max(ends, key=lambda cell: abs(cell[0] - up[0]) + abs(cell[1] - up[1]))


def _find_farthest_room(graph: RoadGraph, source: int, rooms: Sequence[Room]) -> int:
    """Return the farthest suitable room from `source`, or `source` if all others are corridors."""
    # Dijkstra's algorithm lists the rooms in ascending order of distance, starting with `source`.
    order = list(nx.single_source_dijkstra_path_length(graph, source, weight=_get_edge_distance))
    index = choose_stair_room(order[1:] or order, rooms.__getitem__)
    return source if CORRIDOR_TAG in rooms[index].tags else index


def _get_edge_distance(_first: int, _second: int, attributes: dict[str, int]) -> int:
    return attributes["distance"]
