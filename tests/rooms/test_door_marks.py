import networkx as nx
import pytest

import planner
from planner import PlanError, Template, Tile


@pytest.mark.parametrize(
    ("drawing", "expected_marks"),
    [
        ("#.+.#\n#...#\n#####", {(1, -1)}),
        ("#####\n#.+.#\n#...#\n#####", {(1, -1)}),
        ("#.++.#\n#....#\n######", {(1, -1), (2, -1)}),
        ("..+..\n.###.\n.....", {(2, -1)}),
        (".+.\n...\n.+.", {(1, -1), (1, 3)}),
        ("~~+~~\n~...~\n~~~~~", {(1, -1)}),
        ("#####\n#...#\n#..+#", {(2, 2)}),
    ],
)
def test_door_mark_on_edge_of_floor_marks_wall_outside_it(drawing, expected_marks):
    room = Template(drawing).at(0, 0)
    assert set(room.marked("+")) == expected_marks
    assert "door" not in room.terrain


@pytest.mark.parametrize(
    "drawing",
    ["..#..\n..+..", "######\n#..+.#\n#...##\n######", "#####\n#.+.#\n#.+.#\n#.#.#\n#####"],
)
def test_inner_door_beside_outer_wall_is_not_a_mark(drawing):
    room = Template(drawing).at(0, 0)
    assert room.marked("+") == ()
    assert len(room.terrain["door"]) == drawing.count("+")


@pytest.mark.parametrize("seed", range(4))
def test_door_is_only_at_mark_on_edge_of_floor(seed):
    template = Template("#.+.#\n#...#\n#...#\n#####", "cell", required=True, rotate=True)
    level = planner.generate(templates=[template], loops=1, seed=seed)
    room = level.room("cell")
    assert tuple(door.cell for door in level.doors_of(room)) == room.marked("+")
    assert not planner.check(level)


def test_room_surrounded_by_water_raises_error_naming_terrain():
    template = Template("~~~~~\n~...~\n~...~\n~~~~~", "island", required=True)
    graph = nx.path_graph(2)
    graph.nodes[0]["template"] = template
    with pytest.raises(PlanError, match=r"\('water'\) surrounds its floor"):
        planner.generate(templates=[template])
    with pytest.raises(PlanError, match=r"\('water'\) surrounds its floor"):
        planner.from_graph(graph)
    bridged = Template("~~.~~\n~...~\n~...~\n~~~~~", "island", required=True)
    assert (planner.generate(templates=[bridged], seed=1).grid == Tile.WATER).sum() == 13


@pytest.mark.parametrize("drawing", ["....\n" * 4, "....\n" * 7])
@pytest.mark.parametrize("seed", range(4))
def test_building_layout_with_only_templates_uses_default_room_count(drawing, seed):
    template = Template(drawing, "cell")
    level = planner.generate(layout="building", templates=[template], shapes={"rect": 0}, seed=seed)
    assert {room.template for room in level.rooms} == {"cell"}
    assert len(level.rooms) > 15
    assert not planner.check(level)


def test_default_room_count_shrinks_until_rooms_can_be_joined():
    def place_rooms(request, rng):
        # With more than 10, the rooms are too small for the template.
        side = 2 if request.rooms > 10 else 4
        return [
            planner.Room.rect(1 + 5 * index, 5, side, side)
            for index in range(min(request.rooms, 15))
        ]

    options = {"layout": place_rooms, "templates": [Template("....\n" * 4)], "shapes": {"rect": 0}}
    assert 1 < len(planner.generate(seed=1, **options).rooms) <= 10
