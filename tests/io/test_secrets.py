"""The player view and Universal VTT hide secret areas, and VTT portals close locked doorways."""

import itertools
import json

import attrs
import networkx as nx
import numpy as np
import pytest

import planner
from planner import PlanError, Room, Template, Tile
from planner.io.render import vtt
from tests.sample_level import SAMPLE_LEVEL
from tests.support import FOUR_WAY_OFFSETS, compute_bfs_distances, create_row_level

LAYOUTS = "scatter", "caves", "building", "accretion"


@pytest.fixture
def render_for_players(tmp_path):
    def render_glyphs(level):
        planner.save(level, tmp_path / "level.txt", view="player")
        return np.array([list(row) for row in (tmp_path / "level.txt").read_text().split()])

    return render_glyphs


@pytest.fixture
def export_vtt(tmp_path):
    def export_fields(level, **options):
        planner.save(level, tmp_path / "level.dd2vtt", **{"scale": 1} | options)
        return json.loads((tmp_path / "level.dd2vtt").read_text())

    return export_fields


def hide_road(level, road):
    return planner.replace(level, {door: attrs.evolve(door, kind="secret") for door in road.doors})


def find_public_cells(level):
    secret_cells = [(x, y) for y, x in np.argwhere(level.grid == Tile.SECRET_DOOR).tolist()]
    return set(compute_bfs_distances(level, [level.stairs_up], blocked=secret_cells))


def list_segments(lines):
    return [
        ((a["x"], a["y"]), (b["x"], b["y"])) for line in lines for a, b in itertools.pairwise(line)
    ]


def find_token_cells(level, segments):
    """Return the cells that a token reaches from the stairs up without crossing `segments`."""
    starts, ends = np.array(segments, float).transpose(1, 0, 2)

    def compute_cross_product(u, v):
        return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]

    reached, stack = {level.stairs_up}, [level.stairs_up]
    while stack:
        x, y = stack.pop()
        # Offset from the cell center, so that the position is never on a door's center line.
        source = np.array([x + 0.513, y + 0.507])
        for step in FOUR_WAY_OFFSETS:
            if (cell := (x + step[0], y + step[1])) in reached or not level.walkable[cell[::-1]]:
                continue
            sides = [
                compute_cross_product(ends - starts, p - starts) for p in (source, source + step)
            ]
            spans = [compute_cross_product(np.array(step), p - source) for p in (starts, ends)]
            if not ((sides[0] * sides[1] < 0) & (spans[0] * spans[1] < 0)).any():
                reached.add(cell)
                stack.append(cell)
    return reached


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(3))
def test_player_view_shows_exactly_the_public_cells(layout, seed, render_for_players):
    level = planner.add_secrets(planner.generate(layout=layout, seed=seed, loops=0), 1)
    public_cells = find_public_cells(level)
    assert len(public_cells) < level.walkable.sum() - 4
    glyphs = render_for_players(level)
    assert {(x, y) for y, x in np.argwhere(glyphs != "#").tolist()} == public_cells


def test_player_view_omits_secret_exit_and_its_stairs(render_for_players, tmp_path):
    level = create_row_level("a", "b", "c")
    level = hide_road(level, level.roads[0])
    assert set(render_for_players(level).ravel()) == set("#.<")
    planner.save(level, tmp_path / "level.svg", view="player")
    assert "stairs-down" not in (tmp_path / "level.svg").read_text()


def test_player_view_omits_secret_room_that_has_a_drop_out(render_for_players):
    graph = nx.Graph([("gate", "boss")], start="gate", exit="boss")
    graph.add_edge("gate", "cache", secret=True)
    graph.add_edge("cache", "boss", one_way="boss")
    level = planner.from_graph(graph, seed=1)
    assert set(level.room("cache").box.get_view(render_for_players(level)).ravel()) == {"#"}


def test_player_view_omits_closet_and_pond_behind_inner_secret_door(render_for_players):
    template = Template(".....#...\n.....S.~.\n.....#...", legend={"S": Tile.SECRET_DOOR})
    glyphs = render_for_players(planner.connect([template.at(1, 1)]))
    assert set(glyphs[:, 6:].ravel()) == {"#"}


def test_player_view_floods_secret_bridge_across_lake(render_for_players):
    rooms = [Room.rect(1, 4, 4, 3), Room.rect(16, 4, 3, 3)]
    level = planner.connect(rooms, width=20, height=11, start=rooms[0], exit=rooms[0], seed=1)
    [road] = level.roads
    shore = {(x, 3) for x in range(4, 7)}
    lake = (Room.rect(7, 1, 7, 9).cells - set(road.cells)) | shore
    level = attrs.evolve(level, terrain={planner.Terrain("water", Tile.WATER): lake})
    glyphs = render_for_players(hide_road(level, road))
    assert set(glyphs[1:10, 7:14].ravel()) == {"~"}


def test_player_view_keeps_unreachable_room(render_for_players):
    level = planner.from_tiles(["<.>S...#...", "...#...#...", "...#...#..."])
    assert "".join(render_for_players(level)[0]) == "<.>#####..."


@pytest.mark.parametrize("layout", LAYOUTS)
def test_vtt_secret_door_is_wall_flush_with_room(layout, export_vtt):
    level = planner.add_secrets(planner.generate(60, 36, layout=layout, seed=2, doors=1), 2)
    fields = export_vtt(level)
    for portal in fields["portals"]:
        assert level.grid[int(portal["position"]["y"]), int(portal["position"]["x"])] == Tile.DOOR
    token_cells = find_token_cells(level, list_segments(fields["line_of_sight"]))
    assert token_cells == find_public_cells(level)
    contours = [line for line in fields["line_of_sight"] if len(line) > 2]
    assert len(find_token_cells(level, list_segments(contours))) == level.walkable.sum()


def test_vtt_player_view_has_no_secret_wall(export_vtt):
    assert sum(len(line) == 2 for line in export_vtt(SAMPLE_LEVEL)["line_of_sight"]) == 2
    assert all(len(line) > 2 for line in export_vtt(SAMPLE_LEVEL, view="player")["line_of_sight"])


@pytest.mark.parametrize("options", [{"layout": "caves"}, {"layout": "accretion", "doors": 0}])
@pytest.mark.parametrize("seed", range(3))
def test_vtt_portals_close_locked_open_doorways(options, seed, export_vtt):
    level = planner.add_locks(planner.generate(50, 30, seed=seed, **options), 2)
    fields = export_vtt(level)
    portals = [portal["bounds"] for portal in fields["portals"]]
    token_cells = find_token_cells(level, list_segments(fields["line_of_sight"] + portals))
    assert level.locks[0].key in token_cells
    assert level.locks[1].key not in token_cells
    assert level.stairs_down not in token_cells


def test_vtt_default_scale_is_at_least_foundry_minimum(export_vtt, monkeypatch):
    monkeypatch.setattr(vtt, "_DEFAULT_PIXEL_COUNT", 1000)
    assert export_vtt(SAMPLE_LEVEL, scale=None)["resolution"]["pixels_per_grid"] == 20


def test_vtt_rejects_map_too_large_for_foundry(export_vtt):
    with pytest.raises(PlanError, match=r"Foundry needs 20 pixels.*scale=18"):
        export_vtt(planner.generate(700, 700, rooms=2, seed=1), scale=None)
