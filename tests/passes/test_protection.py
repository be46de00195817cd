"""Every pass agrees on which rooms are protected."""

import networkx as nx
import pytest

import planner
from planner import PlanError, Role, Template, Tile
from planner.passes.visit_order import is_unrestricted_road
from tests.support import compute_bfs_distances

TWISTS = planner.add_vaults, planner.add_secrets, planner.add_drops, planner.add_shortcuts
ROLES = {"shop": Role(doors=1), "hub": Role(doors=3), "treasure": Role(count=2, doors=1)}
CLOSET_DRAWING = """
    #+#######
    #..#....#
    #..S....#
    #..#....#
    #########
"""


def list_roads(level, room):
    return [level.road_of(door) for door in level.doors_of(room)]


def create_graph_level(seed, **boss_attributes):
    graph = nx.cycle_graph(8)
    graph.add_edges_from([(1, "boss"), (3, "nook"), (6, "cellar")])
    graph.nodes["boss"].update(boss_attributes)
    return planner.from_graph(graph, roles={"boss": Role()}, seed=seed)


@pytest.mark.parametrize("twist", TWISTS)
@pytest.mark.parametrize("seed", range(5))
def test_twist_avoids_reserved_rooms(twist, seed):
    shrine = Template("....\n....\n....", "shrine", required=True)
    level = twist(
        planner.generate(rooms=24, roles=ROLES, templates=[shrine], loops=1, seed=seed), 2
    )
    reserved = [room for room in level.rooms if room.role or room.name == "shrine"]
    assert len(reserved) == 5
    for room in reserved:
        assert all(is_unrestricted_road(level, road) for road in list_roads(level, room))
        assert all(key.cell not in room.cells for key in level.keys)


@pytest.mark.parametrize("twist", [planner.add_vaults, planner.add_secrets])
@pytest.mark.parametrize("where", ["treasure", lambda room: room.role == "treasure"])
def test_where_selects_role_rooms(twist, where):
    level = twist(planner.generate(roles=ROLES, seed=1), 2, where=where)
    changed = {road for road in level.roads if not is_unrestricted_road(level, road)}
    assert changed == {
        road for room in level.tagged("treasure") for road in list_roads(level, room)
    }
    assert not planner.check(level)


@pytest.mark.parametrize("twist", [planner.add_drops, planner.add_shortcuts])
def test_where_selects_roads_of_role_room(twist):
    level = twist(planner.generate(roles=ROLES, loops=1, seed=1), 1, where="hub")
    [road] = (road for road in level.roads if not is_unrestricted_road(level, road))
    assert level.tagged("hub")[0] in road.rooms


@pytest.mark.parametrize("twist", TWISTS)
def test_where_is_validated(twist):
    level = planner.generate(seed=1)
    with pytest.raises(PlanError, match="no room has the tag 'tresure'"):
        twist(level, 1, where="tresure")
    with pytest.raises(PlanError, match="where must be"):
        twist(level, 1, where=3)


@pytest.mark.parametrize("seed", range(6))
def test_graph_role_room_gets_no_stairs_or_keys(seed):
    level = planner.add_locks(create_graph_level(seed, tags="boss"), 3)
    boss = level.room("boss")
    assert boss.role == "boss"
    assert boss not in (level.start, level.exit)
    assert all(key.cell not in boss.cells for key in level.keys)


@pytest.mark.parametrize(
    "attributes", [{"tags": "boss"}, {"size": (11, 9)}, {"template": ".......\n" * 6}]
)
def test_graph_room_with_role_size_or_template_keeps_its_floor(attributes, tmp_path):
    planner.save(create_graph_level(1, **attributes), tmp_path / "level.json")
    level = planner.load(tmp_path / "level.json")
    mask = level.room("boss").mask
    for seed in range(4):
        assert planner.add_lakes(level, 0.3, seed=seed).room("boss").mask == mask
        assert planner.reroll(level, level.rooms, seed=seed).room("boss").mask == mask


@pytest.mark.parametrize(
    "drawing", [CLOSET_DRAWING, ".........\n..#####..\n..#...S..\n..#####..\n........."]
)
@pytest.mark.parametrize("seed", range(4))
def test_stairs_and_keys_are_not_behind_inner_secret_door(drawing, seed):
    template = Template(drawing, "cell", legend={"S": Tile.SECRET_DOOR}, rotate=True)
    roles = {end: Role(at=end, templates=[template]) for end in ("start", "exit")}
    graph = nx.Graph([("a", "b")], start="a", exit="b")
    graph.add_nodes_from("ab", template=template, keys="red, blue")
    for level in (
        planner.generate(roles=roles, seed=seed),
        planner.generate(roles=roles, seed=seed, anchor=(20, 20)),
        planner.from_graph(graph, seed=seed),
    ):
        public_cells = compute_bfs_distances(
            level, [level.stairs_up], blocked=level.terrain["secret door"]
        )
        assert level.stairs_down in public_cells
        assert all(key.cell in public_cells for key in level.keys)


def test_roads_do_not_enter_unmarked_template_through_its_secret_part():
    drawing = ".....#..\n.....S..\n.....#.."
    template = Template(drawing, "cell", legend={"S": Tile.SECRET_DOOR}, required=True)
    for seed in range(8):
        level = planner.generate(templates=[template], loops=1, seed=seed)
        cell = level.room("cell")
        assert all(door.cell[0] < cell.x + 5 for door in level.doors_of(cell))


def test_protection_follows_required_flag_and_not_name(tmp_path):
    required = Template("...\n...", "shrine", required=True)
    assert required.at(2, 2, name="chapel").is_set_piece
    assert not Template("...\n...", "shrine").at(2, 2).is_set_piece
    level = create_graph_level(1, template=required)
    planner.save(level, tmp_path / "level.json")
    assert planner.load(tmp_path / "level.json").room("boss").is_reserved
