import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import planner
from planner import DoorKind, PlanError, Terrain, Tile, from_tiles, generate
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from tests.graph_oracle import assert_graph_matches_tiles

SAMPLED_TILES = [Tile.WALL, Tile.FLOOR, Tile.WALL, Tile.FLOOR, Tile.DOOR, Tile.ROAD, Tile.WATER, 7]
TWO_ROOMS = "#########\n#...#...#\n#.<.+.>.#\n#...#...#\n#########"
# The cell at (3, 2) touches three rooms.
THREE_ROOMS = "...#...\n...#...\n...{}...\n###.###\n#.....#\n#.....#\n#.....#"


def _parse_and_verify(*rows):
    level = from_tiles(rows)
    assert_graph_matches_tiles(level, [[glyph not in "#~" for glyph in row] for row in rows])
    return level


def _summarize_graph(level):
    edges = level.graph.edges(data="weight")
    return set(level.rooms), {(frozenset((a, b)), weight) for a, b, weight in edges}


def _list_door_kinds(road):
    return sorted(door.kind for door in road.doors)


@given(
    arrays(
        np.uint8,
        st.tuples(st.integers(1, 9), st.integers(1, 12)),
        elements=st.sampled_from(SAMPLED_TILES),
        fill=st.nothing(),
    ),
    st.integers(1, 3),
    st.integers(1, 3),
    st.none() | st.integers(1, 10),
)
def test_any_map_gives_matching_graph_and_round_trips_through_json(
    tiles, y_scale, x_scale, road_width
):
    tiles = tiles.repeat(y_scale, 0).repeat(x_scale, 1)
    walkable = (tiles != Tile.WALL) & (tiles != Tile.WATER)
    assume(walkable.sum() > 1)
    level = from_tiles(tiles, road_width=road_width and min(road_width, *tiles.shape))
    assert_graph_matches_tiles(level, walkable)
    assert np.array_equal(level.grid == Tile.WATER, tiles == Tile.WATER)
    assert from_json(to_json(level)) == level


@pytest.mark.parametrize("floor_fraction", [0.3, 0.5, 0.6, 0.7, 0.85, 1])
def test_random_noise_gives_matching_graph(floor_fraction):
    walkable = np.random.default_rng(1).random((30, 40)) < floor_fraction
    assert_graph_matches_tiles(from_tiles(walkable), walkable)


@given(
    st.integers(),
    st.sampled_from(["scatter", "bsp"]),
    st.integers(1, 3),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([None, ["round", "cross", "l", "pillared"]]),
)
@example(2, "scatter", 1, 0, ["round", "cross", "l", "pillared"])
def test_level_round_trips_through_text(seed, layout, width, water, shapes):
    level = generate(seed=seed, layout=layout, road_width=width, water=water, shapes=shapes)
    parsed = from_tiles(str(level))
    assert _summarize_graph(parsed) == _summarize_graph(level)
    assert str(parsed) == str(level)


@pytest.mark.parametrize("layout", ["scatter", "bsp"])
@pytest.mark.parametrize("width", [1, 2])
def test_walkable_mask_recovers_graph(layout, width):
    levels = [generate(seed=seed, layout=layout, road_width=width) for seed in range(20)]
    recovered_count = sum(
        _summarize_graph(from_tiles(level.walkable)) == _summarize_graph(level) for level in levels
    )
    assert recovered_count >= 19


def test_corridor_is_road_and_gap_is_open_door():
    level = _parse_and_verify("...####...#...", "...+..........", "...####...#...")
    corridor, gap = level.roads
    assert _list_door_kinds(corridor) == ["door", "open"]
    assert corridor.cells == ((4, 1), (5, 1))
    assert _list_door_kinds(gap) == ["open", "open"]
    assert gap.doors[0].cells == ((10, 1),)
    assert gap.length == 0


def test_fork_and_dead_end_are_corridor_rooms():
    level = _parse_and_verify(
        "...#########...", "...............", "...####.####...", *["#######.#######"] * 5
    )
    fork, end = level.tagged("corridor")
    assert set(fork.cells) == {(6, 1), (7, 1), (8, 1), (7, 2)}
    assert len(level.neighbors(fork)) == 3
    assert level.neighbors(end) == (fork,)
    assert "corridor" not in level.start.tags | level.exit.tags


@pytest.mark.parametrize(
    "rows",
    [
        ["...#", "...+", "...#"],
        [".....", "..+..", "....."],
        [".....#", "....,#", "...#,#", "...,,#"],
        ["...##", ".....", "...##"],
        [".......", ".#.#.#.", ".......", ".#.#.#.", "......."],
        ["........", ".##..##.", ".##..##.", "........"],
        [".......", ".~~~~~.", ".~~~~~.", "......."],
    ],
    ids=["dead-end door", "freestanding door", "loop", "niche", "pillars", "wide pillars", "pond"],
)
def test_feature_that_separates_no_rooms_gives_single_room(rows):
    level = _parse_and_verify(*rows)
    assert len(level.rooms) == 1
    assert level.roads == ()


def test_double_secret_and_mid_corridor_doors_are_preserved():
    [double] = _parse_and_verify("...#...", "...+...", "...+...", "...#...").roads
    assert double.doors[0].width == 2
    assert _list_door_kinds(double) == ["door", "door"]
    [secret] = _parse_and_verify("...#...", "...S...", "...#...").roads
    assert secret.doors[0].kind is DoorKind.SECRET
    level = _parse_and_verify("...#########...", ".......+.......", "...#########...")
    assert level.at((7, 1)).kind is DoorKind.DOOR
    assert planner.path(level, (0, 0), (14, 0), shut=[level.at((7, 1))]) is None


@pytest.mark.parametrize("glyph", ".+S<")
def test_cell_that_touches_three_rooms_becomes_corridor_room(glyph):
    level = _parse_and_verify(*THREE_ROOMS.format(glyph).split())
    [junction] = level.tagged("corridor")
    assert set(junction.cells) == {(3, 2)}
    assert set(level.neighbors(junction)) == {level.at(cell) for cell in [(0, 0), (6, 0), (1, 6)]}
    assert nx.is_isomorphic(level.graph, nx.star_graph(3))
    assert {door.kind for door in level.doors} == {DoorKind.OPEN}


def test_stairs_between_two_rooms_become_corridor_room():
    level = _parse_and_verify("...#...", "...<...", "...#...")
    assert level.tagged("corridor") == (level.start,)
    assert set(level.neighbors(level.start)) == {level.at((0, 0)), level.at((6, 0))}


def test_stairs_beside_new_corridor_room_remain_in_a_room():
    level = _parse_and_verify(*THREE_ROOMS.format("+").replace("...+...", "..<+>..").split())
    assert set(level.start.cells) == {(2, 2), (3, 2), (4, 2)}
    assert len({level.at(cell) for cell in [(0, 0), (6, 0), (1, 6)]}) == 3


@pytest.mark.parametrize("seed", range(20))
def test_rooms_of_grid_with_random_doors_remain_separate(seed):
    tiles = np.full((29, 36), Tile.FLOOR, np.uint8)
    is_wall = np.zeros(tiles.shape, bool)
    is_wall[::7] = is_wall[:, ::7] = True
    choices = [Tile.WALL] * 3 + [Tile.DOOR, Tile.SECRET_DOOR]
    tiles[is_wall] = np.random.default_rng(seed).choice(choices, is_wall.sum())
    level = from_tiles(tiles)
    assert_graph_matches_tiles(level, tiles != Tile.WALL)
    centers = [(x, y) for x in range(3, 36, 7) for y in range(3, 29, 7)]
    rooms = {level.at(center) for center in centers} & set(level.rooms)
    assert len(rooms - set(level.tagged("corridor"))) == len(centers)


def test_long_chain_of_adjacent_doors_merges_no_rooms():
    # Each door touches a corner cell that the next door touches too.
    room_count, side = 100, 5
    tiles = np.zeros((2 * side + 1, (room_count + 1) * (side + 1)), np.uint8)
    columns = np.arange(tiles.shape[1]) % (side + 1)
    tiles[:side, columns < side] = tiles[side + 1 :, columns < side] = Tile.FLOOR
    tiles[side - 1 : side + 2, columns == side] = Tile.DOOR
    tiles[side, (columns == 0) | (columns == side - 1)] = Tile.DOOR
    level = from_tiles(tiles)
    assert len(level.rooms) - len(level.tagged("corridor")) == 2 * (room_count + 1)


@pytest.mark.parametrize(
    "text",
    [
        THREE_ROOMS.format("+"),
        THREE_ROOMS.format("S"),
        "...#...\n...+...\n.......\n...#...",
        "...#...\n...+...\n...S...\n...#...",
    ],
    ids=["junction", "secret junction", "beside a gap", "beside a secret door"],
)
def test_door_between_rooms_keeps_its_tile(text):
    text = f"<{text[1:6]}>{text[7:]}"
    level = _parse_and_verify(*text.split())
    assert str(level) == text
    assert from_json(to_json(level)) == level


@pytest.mark.parametrize(("glyph", "name"), [("+", "door"), ("S", "secret door")])
def test_door_that_touches_three_rooms_is_terrain(glyph, name):
    terrain = from_tiles(THREE_ROOMS.format(glyph)).terrain
    assert {key: set(cells) for key, cells in terrain.items()} == {name: {(3, 2)}}


def test_built_door_is_not_terrain():
    assert not from_tiles(TWO_ROOMS).terrain


def test_door_that_separates_nothing_is_floor():
    assert from_tiles([".....", "..+..", "....."]).grid[1, 2] == Tile.FLOOR


def test_door_from_legend_keeps_only_its_own_terrain():
    level = from_tiles(THREE_ROOMS.format("g"), {"g": Terrain("gate", Tile.DOOR)})
    assert list(level.terrain) == ["gate"]


def test_legend_that_conflicts_with_door_terrain_raises_error():
    with pytest.raises(PlanError, match="'door' has two tiles"):
        from_tiles("d" + THREE_ROOMS.format("+")[1:], {"d": Terrain("door", Tile.FLOOR)})


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize(
    ("text", "expected_boxes"),
    [
        (
            "######### #...#...# #.......# #...#...# ##.###.## ##.....## #########",
            [(1, 1, 3, 3), (5, 1, 3, 3)],
        ),
        ("...#... ....... ...#... ....... ...#...", [(0, 0, 3, 5), (4, 0, 3, 5)]),
        ("....... ...#... ...#... ....... ...#...", [(0, 0, 3, 5), (4, 0, 3, 5)]),
        ("...###... ......... ...###... ......... ...###...", [(0, 0, 3, 5), (6, 0, 3, 5)]),
        ("...###### ......... ...#.#... .....#... ...######", [(0, 0, 3, 5), (6, 1, 3, 3)]),
    ],
    ids=["door and corridor", "two doors", "door in a corner", "thick wall", "corridor loop"],
)
def test_short_wall_between_doorways_separates_rooms(text, expected_boxes, is_transposed):
    walkable = np.array([[glyph == "." for glyph in row] for row in text.split()])
    if is_transposed:
        walkable = walkable.T
        expected_boxes = [(y, x, height, width) for x, y, width, height in expected_boxes]
    level = from_tiles(walkable)
    assert_graph_matches_tiles(level, walkable)
    rooms = set(level.rooms) - set(level.tagged("corridor"))
    assert rooms == {planner.Room.rect(*box) for box in expected_boxes}


def test_l_shaped_wall_separates_rooms_whose_doors_are_in_corners():
    level = _parse_and_verify("...####", ".......", "...#...", "..##...", ".......", "...####")
    assert level.at((1, 2)) != level.at((5, 2))


def test_small_room_with_niche_does_not_merge_with_its_neighbor():
    level = _parse_and_verify("#..#...", ".......", "#..#...")
    assert level.neighbors(level.at((1, 1))) == (level.at((5, 1)),)


def test_lattice_of_small_rooms_is_not_a_pillared_hall():
    y, x = np.mgrid[:21, :21] % 4
    walkable = ((x > 0) & (y > 0)) | (x == 2) | (y == 2)
    level = from_tiles(walkable[1:-1, 1:-1])
    assert nx.is_isomorphic(level.graph, nx.grid_2d_graph(5, 5))


@pytest.mark.parametrize(
    "text",
    [
        "....#.... ......... ....#.... ......... ....#.... ......... ....#....",
        "....##### ....##### ......... ...#..... ......... ......... .........",
        "##...## ##...## ##...## ##.#.## ....... ....... .......",
        "#.##### ....... ..#.#.. ....... ....... .......",
    ],
    ids=["colonnade", "inner corner", "arm", "beside a doorway"],
)
def test_pillar_near_wall_does_not_split_hall(text):
    assert len(_parse_and_verify(*text.split()).rooms) == 1


@pytest.mark.parametrize("road_width", [2, 3, 4])
@pytest.mark.parametrize("layout", ["scatter", "bsp", "building"])
def test_road_width_recovers_rooms_and_weights(layout, road_width):
    for seed in range(3):
        level = generate(seed=seed, layout=layout, road_width=road_width)
        parsed = from_tiles(level.walkable, road_width=road_width)
        assert _summarize_graph(parsed) == _summarize_graph(level)


@pytest.mark.parametrize("road_width", [2, 3, 4])
@pytest.mark.parametrize("shape", ["round", "cross", "l", "pillared"])
def test_road_width_recovers_graph_of_shaped_rooms(shape, road_width):
    level = generate(seed=1, shapes=[shape], road_width=road_width)
    assert nx.is_isomorphic(from_tiles(level.walkable, road_width=road_width).graph, level.graph)


@pytest.mark.parametrize(("corridor_width", "road_width"), [(2, 2), (2, 4), (3, 3), (10, 10)])
def test_wide_fork_and_dead_end_are_corridor_rooms(corridor_width, road_width):
    rows = ["...#########...", "...............", "...####.####...", *["#######.#######"] * 5]
    narrow = np.array([[glyph == "." for glyph in row] for row in rows])
    walkable = narrow.repeat(corridor_width, 0).repeat(corridor_width, 1)
    level = from_tiles(walkable, road_width=road_width)
    fork, dead_end = level.tagged("corridor")
    assert planner.check(from_tiles(np.pad(walkable, 1), road_width=road_width)) == ()
    assert nx.is_isomorphic(level.graph, nx.star_graph(3))
    assert level.neighbors(dead_end) == (fork,)
    assert all(road.cells for road in level.roads)


def test_door_across_wide_corridor_is_built():
    rows = [".....#########.....", *[".........+........."] * 3, ".....#########....."]
    door = from_tiles(rows, road_width=3).at((9, 2))
    assert door.kind is DoorKind.DOOR
    assert door.width == 3


@pytest.mark.parametrize(("road_width", "expected_width"), [(None, 3), (1, 1), (np.int8(4), 4)])
def test_level_road_width_follows_doors_unless_given(road_width, expected_width):
    text = str(generate(seed=1, road_width=3))
    assert from_tiles(text, road_width=road_width).road_width == expected_width


@pytest.mark.parametrize("road_width", [0, -1, 6, 2.0, True, "2"])
def test_invalid_road_width_raises_error(road_width):
    with pytest.raises(PlanError, match=r"road_width .* from 1 to 5"):
        from_tiles(TWO_ROOMS, road_width=road_width)


def test_cave_is_split_at_bottlenecks():
    y, x = np.mgrid[:21, :56]
    cave = sum((x - center_x) ** 2 + (y - 10) ** 2 <= 70 for center_x in (10, 26, 42)) > 0
    level = from_tiles(cave)
    assert planner.check(level) == ()
    assert nx.is_isomorphic(level.graph, nx.path_graph(3))


def test_check_reports_faults_of_imported_map():
    level = _parse_and_verify(
        "#########", "#...#####", "#...#####", "####....#", "####.....", "#########"
    )
    assert {fault.promise for fault in planner.check(level)} == {2, 4}
    assert level.start is level.exit
    assert planner.route(level, *level.rooms) is None


@pytest.mark.parametrize(
    "tile_map",
    [
        "\ufeff" + TWO_ROOMS.replace("\n", "  \r\n") + "\r\n\r\n",
        "\n    " + TWO_ROOMS.replace("\n", "\n    ") + "\n  ",
        TWO_ROOMS.replace("...#\n", "...\n"),
        TWO_ROOMS.splitlines(keepends=True),
        [list(row) for row in TWO_ROOMS.split()],
        [[Tile("#.+,<>".index(glyph)) for glyph in row] for row in TWO_ROOMS.split()],
        np.array([list(row) for row in TWO_ROOMS.split()], object),
    ],
)
def test_equivalent_input_formats_give_equal_levels(tile_map):
    assert from_tiles(tile_map) == from_tiles(TWO_ROOMS)


def test_legend_maps_glyphs_to_tiles_and_terrain():
    lava = Terrain("lava", Tile.WATER)
    level = from_tiles("\n  █^\n  ..\n", {" ": Tile.WALL, "█": Tile.WALL, "^": lava})
    assert set(level.terrain["lava"]) == {(3, 0)}
    assert set(level.start.cells) == {(2, 1), (3, 1)}
    assert "water" not in level.terrain


@pytest.mark.parametrize(
    ("tiles", "legend", "message"),
    [
        (
            "..\n.X",
            None,
            "'X' at (1, 1), which is an unknown glyph: add it to the legend, "
            "as in legend={'X': Tile.WALL}",
        ),
        ("<.<", None, "stairs up at (0, 0) and at (2, 0)"),
        ("#.#", None, "1 walkable cells"),
        (" \n", None, "empty"),
        ([[0, 9]], None, "9 at (1, 0), which is not a Tile value"),
        ([[0.5, 1]], None, "must be text"),
        ([[1, 1], [1]], None, "must be text"),
        (np.ones(4, bool), None, "2-D array"),
        (7, None, "must be text"),
        ([[1, 1]], {"x": Tile.WALL}, "omit it"),
        ("..", {"xy": Tile.WALL}, "one character"),
        ("..", {"x": Terrain("a"), "y": Terrain("a", Tile.WALL)}, "two tiles"),
        ("." * 32_001, None, "width must"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_map_or_legend_raises_error(tiles, legend, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        from_tiles(tiles, legend)


@pytest.mark.parametrize("style", ["winding", "branching", "maze"])
def test_text_recovers_rooms_and_edges_of_every_road_style(style):
    for seed in range(5):
        level = planner.generate(road_style=style, seed=seed)
        parsed = planner.from_tiles(str(level))
        assert set(parsed.rooms) == set(level.rooms)
        assert nx.utils.edges_equal(parsed.graph.edges, level.graph.edges)


def test_unknown_glyph_in_list_of_rows_is_named():
    with pytest.raises(PlanError, match=r"'X' at \(1, 1\)"):
        from_tiles(["..", ".X"])
