"""Promise 2: the level is connected."""

from collections import Counter
from collections.abc import Iterator

import networkx as nx

from planner.checks.faults import CONNECTIVITY_PROMISE, Fault, create_faults_from_mask
from planner.checks.ownership_map import OwnershipMap
from planner.geometry import masks
from planner.model import Level


def find_connectivity_faults(level: Level, ownership: OwnershipMap) -> Iterator[Fault]:
    """Check that the graph and the tiles are connected, also for a body as wide as the roads."""
    for component in sorted(nx.connected_components(level.graph), key=len, reverse=True)[1:]:
        centers = sorted(room.center for room in component)
        yield Fault(CONNECTIVITY_PROMISE, "rooms are cut off in the graph", tuple(centers))
    unreachable = ownership.walkable & ~masks.find_largest_component(ownership.walkable)
    yield from create_faults_from_mask(
        unreachable, CONNECTIVITY_PROMISE, "tiles cannot be reached from the rest"
    )

    body_size = min((door.width for door in level.doors), default=1)
    if body_size > 1 and not unreachable.any() and all(road.legs() for road in level.roads):
        labels, _ = masks.label_components(
            masks.pad_array(masks.erode_square(ownership.walkable, body_size), body_size)
        )
        door_labels = [
            labels[y + body_size, x + body_size] for x, y in (door.cell for door in level.doors)
        ]
        main_label = Counter(door_labels).most_common(1)[0][0]
        for door, label in zip(level.doors, door_labels):
            if not label or label != main_label:
                yield Fault(
                    CONNECTIVITY_PROMISE,
                    f"a body {body_size} wide cannot reach {door!r}",
                    door.cells,
                )
