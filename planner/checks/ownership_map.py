"""The owner of each cell, computed from the objects' cells and not from the grid."""

import itertools
from collections.abc import Iterator
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.checks.faults import OWNERSHIP_PROMISE, Fault
from planner.geometry.masks import Mask
from planner.model import Box, Cell, Door, Level, Road, Room, Tile

#: The labels of two objects, in ascending order.
type Contact = tuple[int, int]


@attrs.frozen
class OwnershipMap:
    """A level's objects, labeled from 1, and an array of the label that owns each cell."""

    #: Indexed by label: None, the rooms, then each road and its doors. Doors on the same cells have
    #: one label.
    objects: list[Room | Door | Road | None]
    label_by_room: dict[Room, int]
    #: For each road, the labels of: room, door, the road if it has cells, door, room.
    chains: list[list[int]]
    #: The labels of the room and the door, for each unpaired door.
    unpaired_contacts: list[Contact]
    #: The label of each cell's owner, or 0, indexed [y, x].
    labels: NDArray[np.int32]
    #: Cells that more than one object claims.
    overlaps: Mask
    walkable: Mask

    @classmethod
    def from_level(cls, level: Level) -> Self:
        """Build the map of `level`, whose objects must all be within its bounds."""
        labels = np.zeros((level.height, level.width), np.int32)
        overlaps = np.zeros(labels.shape, bool)
        label_by_room = {room: label for label, room in enumerate(level.rooms, 1)}
        for label, room in enumerate(level.rooms, 1):
            box = np.s_[room.y : room.y + room.height, room.x : room.x + room.width]
            overlaps[box] |= room.floor & (labels[box] != 0)
            labels[box][room.floor] = label

        objects: list[Room | Door | Road | None] = [None, *level.rooms]
        chains, claimed_cells = [], []
        # Where roads share cells, a door counts once, and a road omits cells already claimed.
        shared_door_labels: dict[tuple[Cell, ...], int] = {}
        shared_cells = {cell for door in level.all_doors if door.branch for cell in door.cells}

        def add_object(obj: Door | Road) -> int:
            label, cells = len(objects), obj.cells
            if isinstance(obj, Door) and obj.branch:
                label = shared_door_labels.setdefault(cells, label)
            elif isinstance(obj, Road) and obj.doors[0].branch:
                cells = tuple(cell for cell in cells if cell not in shared_cells)
                shared_cells.update(cells)
            if label == len(objects):
                objects.append(obj)
                claimed_cells.append(cells)
            return label

        for road in level.roads:
            first, second = road.doors
            chain = [label_by_room.get(first.room, 0), add_object(first)]
            chain += [add_object(road)] if road.cells else []
            chain.append(chain[1] if set(first.cells) == set(second.cells) else add_object(second))
            chains.append([*chain, label_by_room.get(second.room, 0)])
        unpaired_contacts = [
            (label_by_room.get(door.room, 0), add_object(door)) for door in level.unpaired_doors
        ]
        claimed_labels = np.arange(len(level.rooms) + 1, len(objects)).repeat(
            [*map(len, claimed_cells)]
        )
        coordinates = itertools.chain.from_iterable(itertools.chain.from_iterable(claimed_cells))
        x, y = np.fromiter(coordinates, np.intp).reshape(-1, 2).T
        is_in_room = labels[y, x] != 0
        labels[y, x] = claimed_labels
        is_overlap = is_in_room | (labels[y, x] != claimed_labels)
        overlaps[y[is_overlap], x[is_overlap]] = True

        walkable = (level.grid != int(Tile.WALL)) & (level.grid != int(Tile.WATER))
        return cls(
            objects=objects,
            label_by_room=label_by_room,
            chains=chains,
            unpaired_contacts=unpaired_contacts,
            labels=labels,
            overlaps=overlaps,
            walkable=walkable,
        )

    def get_expected_contacts(self) -> set[Contact]:
        """Return the pairs of objects that must be adjacent: consecutive labels in a chain."""
        pairs = (pair for chain in self.chains for pair in itertools.pairwise(chain))
        return {
            (a, b) if a < b else (b, a) for a, b in itertools.chain(pairs, self.unpaired_contacts)
        }

    def find_contacts(self, *offsets: Cell) -> dict[Contact, list[Cell]]:
        """Return the pairs of objects that are one of `offsets` apart, with the cells involved."""
        height, width = self.labels.shape
        contacts: dict[Contact, list[Cell]] = {}
        for dx, dy in offsets:
            left = max(-dx, 0)
            source = self.labels[: height - dy, left : width - max(dx, 0)]
            target = self.labels[dy:, left + dx : width + min(dx, 0)]
            contact_indices = np.flatnonzero((source != target) & (source > 0) & (target > 0))
            ys, xs = np.divmod(contact_indices, source.shape[1])
            columns = source[ys, xs], target[ys, xs], xs + left, ys
            for a, b, x, y in zip(*(column.tolist() for column in columns)):
                contacts.setdefault((a, b) if a < b else (b, a), []).extend(
                    [(x, y), (x + dx, y + dy)]
                )
        return contacts


def find_out_of_bounds_faults(level: Level) -> Iterator[Fault]:
    """Yield a fault for each object that extends outside the map."""
    boxes: list[tuple[object, Box]] = [(room, room.box) for room in level.rooms]
    boxes += [(door, door.box()) for door in level.all_doors]
    boxes += [(road, leg) for road in level.roads for leg in road.legs()]
    boxes += [(road, Box.from_cells(road.shape)) for road in level.roads if road.shape]
    boxes += [(terrain, cells.box) for terrain, cells in level.list_patches()]
    boxes += [("a stair, key or spawn", Box.from_cell(cell)) for cell in list_occupied_cells(level)]
    for obj, (left, top, right, bottom) in boxes:
        if left < 0 or top < 0 or right > level.width or bottom > level.height:
            corners = dict.fromkeys(itertools.product((left, right - 1), (top, bottom - 1)))
            outside = [
                (x, y) for x, y in corners if not (0 <= x < level.width and 0 <= y < level.height)
            ]
            yield Fault(OWNERSHIP_PROMISE, f"{obj} is off the map", tuple(outside))


def list_occupied_cells(level: Level) -> list[Cell]:
    """Return the cells of the stairs, keys and spawns."""
    contents = [key.cell for key in level.keys] + [spawn.cell for spawn in level.spawns]
    return [level.stairs_up, level.stairs_down, *contents]
