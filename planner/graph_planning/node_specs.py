"""What each node requires of its room, by its own attributes, its role or the settings."""

import itertools
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

import attrs

from planner.errors import PlanError, prefix_error
from planner.graph_layout.embedding import IndexGraph
from planner.missions.designer_graph import DesignerGraph
from planner.missions.spelling import find_near_miss, fold_name
from planner.model import Direction
from planner.rooms.roles import Role
from planner.rooms.room_spec import RoomSpec
from planner.rooms.templates import Template
from planner.settings import Settings
from planner.validation import format_value


@attrs.frozen(kw_only=True)
class NodeSpec:
    """A node's `RoomSpec`, and what its edges and keys add to that."""

    name: Hashable
    room: RoomSpec
    door_count: int
    #: The walls that some of the doors must be in.
    sides: Counter[Direction]
    #: The cells that it needs for keys and stairs.
    min_cell_count: int
    #: Whether `room.pool` is the node's own template, and not its role's pool.
    has_own_template: bool


def add_role_tags(graph: DesignerGraph, roles: Mapping[str, Role]) -> DesignerGraph:
    """Return `graph` with a role's name added to each node that spells it another way.

    Raises:
        PlanError: A tag that names no role is a near miss of one that does.
    """
    role_by_spelling = {fold_name(name): name for name in roles}
    role_by_tag = {}
    for tag in dict.fromkeys(itertools.chain.from_iterable(graph.tags)):
        if tag in roles:
            continue
        if name := role_by_spelling.get(fold_name(tag)):
            role_by_tag[tag] = name
        elif name := find_near_miss(tag, roles):
            raise PlanError(
                f"the tag {format_value(tag)} names no role, but roles has {format_value(name)}: "
                f"correct one spelling, or add roles[{format_value(tag)}] if they differ"
            )
    tags = [(*own, *(role_by_tag[tag] for tag in own if tag in role_by_tag)) for own in graph.tags]
    return attrs.evolve(graph, tags=tags)


def build_node_specs(
    graph: DesignerGraph, index_graph: IndexGraph, settings: Settings
) -> list[NodeSpec]:
    """Return a spec for each node of `graph`. `index_graph` is its graph of node indices."""
    default = RoomSpec.from_weights(settings.side_range, settings.shape_weights)
    if default.allows_rectangle:  # Otherwise a room grows until it takes its shape.
        default.validate_shapes_fit(settings.road_width)
    nodes = []
    for index, name in enumerate(graph.nodes):
        attributes = graph.node_attributes[index]
        try:
            room = _build_room_spec(default, attributes, graph.tags[index], settings.roles)
        except PlanError as error:
            raise prefix_error(f"room {format_value(name)}", error) from None
        sides = (graph.sides.get((index, neighbor)) for neighbor in index_graph[index])
        stair_count = 2 if len(index_graph) == 1 or index == graph.start == graph.exit else 1
        nodes.append(
            NodeSpec(
                name=name,
                room=room,
                door_count=len(index_graph[index]),
                sides=Counter(filter(None, sides)),
                min_cell_count=len(graph.keys[index]) + stair_count,
                has_own_template="template" in attributes,
            )
        )
    return nodes


def _build_room_spec(
    default: RoomSpec,
    attributes: Mapping[str, object],
    tags: Sequence[str],
    roles: Mapping[str, Role],
) -> RoomSpec:
    """Return `default` with a node's role, size or pool. Its own attributes override its role's."""
    size, template = attributes.get("size"), attributes.get("template")
    role_names = [tag for tag in dict.fromkeys(tags) if tag in roles]
    sized_names = [name for name in role_names if roles[name].is_sized]
    role = next(iter(sized_names + role_names), None)
    if size is not None and template is not None:
        raise PlanError("it has both a size and a template: keep one")
    if template is not None:
        if not isinstance(template, (str, Template)):
            raise PlanError(
                f"template must be a Template or a drawing, not {format_value(template)}"
            )
        pool = [Template(template) if isinstance(template, str) else template]
        return attrs.evolve(default, pool=pool, role=role)
    if size is not None:
        return attrs.evolve(default, size=Role(size=size).size, role=role)  # type: ignore[arg-type]
    if len(sized_names) > 1:
        raise PlanError(
            f"its tags {format_value(sized_names)} each give a size or templates: keep one"
        )
    if role is None:
        return default
    return attrs.evolve(default, size=roles[role].size, pool=roles[role].templates, role=role)
