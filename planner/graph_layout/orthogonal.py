"""The shape and metrics steps of the topology-shape-metrics method, for any planar embedding."""

from collections.abc import Sequence
from random import Random

from planner.graph_layout.compaction import compact_drawing
from planner.graph_layout.drawing import GraphDrawing
from planner.graph_layout.embedding import Embedding, SideConstraints
from planner.graph_layout.initial_drawing import (
    RoadPolyline,
    RoadPort,
    RoomBox,
    build_initial_drawing,
)
from planner.graph_layout.orthogonalisation import orthogonalise
from planner.graph_layout.room_specs import RoomShapeSpec
from planner.model import Door, Road, Room
from planner.model.room import translate_room
from planner.rng import choose_integer


def draw_orthogonally(
    embedding: Embedding,
    specs: Sequence[RoomShapeSpec],
    sides: SideConstraints,
    road_width: int,
    rng: Random,
) -> GraphDrawing:
    """Return a drawing of `embedding`. Raise SideConstraintError if it cannot satisfy `sides`."""
    specs = list(specs)
    for room in {room for room, _ in sides}:
        specs[room] = _fix_room_size(specs[room], len(embedding.rotations[room]), road_width)
    shape = orthogonalise(embedding, specs, sides, road_width, rng)
    boxes, polylines = build_initial_drawing(embedding, shape, specs, road_width)
    median_side = sorted(max(spec.size) for spec in specs)[len(specs) // 2]
    first_axis = choose_integer(rng, 0, 1)
    compact_drawing(boxes, polylines, road_width, clearance=median_side, first_axis=first_axis)
    rooms = [_create_room(box, shape.variants.get(index)) for index, box in enumerate(boxes)]
    roads = {
        (polyline.ports[0].room, polyline.ports[1].room): _create_road(polyline, rooms, road_width)
        for polyline in polylines
    }
    return GraphDrawing(rooms, roads)


def _fix_room_size(spec: RoomShapeSpec, door_count: int, road_width: int) -> RoomShapeSpec:
    """Return `spec` as a fixed shape. Up to its `max_size`, each wall fits `door_count` doors."""
    if spec.variants:
        return spec
    wall_length = door_count * (road_width + 1) + 1
    width, height = (
        min(max(side, wall_length), max_side) for side, max_side in zip(spec.size, spec.max_size)
    )
    return RoomShapeSpec.from_variants([Room.rect(0, 0, width, height)])


def _create_room(box: RoomBox, variant: Room | None) -> Room:
    """Return `variant` translated to `box`, or a rectangle that fills `box`."""
    x, y = box.position
    if variant:
        return translate_room(variant, x, y)
    width, height = box.size
    return Room(x, y, width, height, b"\1" * (width * height))


def _create_road(polyline: RoadPolyline, rooms: Sequence[Room], road_width: int) -> Road:
    lanes = polyline.lanes
    first_door, second_door = (
        _create_door(port, rooms[port.room], lane, road_width)
        for port, lane in zip(polyline.ports, (lanes[0], lanes[-1]))
    )
    bends = [
        (lanes[i + 1], lanes[i]) if polyline.get_axis(i) else (lanes[i], lanes[i + 1])
        for i in range(len(lanes) - 1)
    ]
    return Road((first_door, second_door), tuple(bends))


def _create_door(port: RoadPort, room: Room, lane: int, road_width: int) -> Door:
    is_vertical_wall = port.side.is_horizontal
    start, length = (room.x, room.width) if is_vertical_wall else (room.y, room.height)
    if port.door_site:
        wall = start + port.door_site.wall_coordinate
    else:
        wall = start + (length if port.side.is_increasing else -1)
    return Door(room, port.side, (wall, lane) if is_vertical_wall else (lane, wall), road_width)
