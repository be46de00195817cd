import networkx as nx
import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import planner
from planner import PlanError, Role, Room, Template, Terrain, Tile
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from planner.testing import assert_valid

LAVA, STONE, MOSS = Terrain("lava", Tile.WATER), Terrain("stone", Tile.WALL), Terrain("moss")
LEGEND = {"x": Tile.WALL, "l": LAVA, "c": STONE, "m": MOSS, "w": Tile.WATER, "=": Tile.SECRET_DOOR}
FORGE = """
    ~~xx+xxxx
    ~~c...cll
    ~ccm.Accl
    xx..++.cl
    +.x.xx=cx
    x...x$.cx
    xxxxxxxxx
""".replace("$", "w")


def test_drawing_with_legend_preserves_every_tile():
    room = Template(FORGE, legend=LEGEND).at(11, 11)
    level = planner.connect([room])
    rows = [row[10:19] for row in str(level).split("\n")[10:17]]
    expected = FORGE.translate(str.maketrans("xclmAw=", "##~..~S")).split()
    expected[0], expected[4] = "~~#######", "#" + expected[4][1:]
    assert [row.replace("<", ".").replace(">", ".") for row in rows] == expected
    assert room.marked("+") == ((14, 10), (10, 14))
    assert level.terrain["door"] == {(14, 13), (15, 13)}
    assert set(level.terrain) == {"door", "lava", "moss", "secret door", "stone", "water"}


@pytest.mark.parametrize(
    ("drawing", "inner_door_count", "mark_count"),
    [
        ("...\n.+.\n...", 1, 0),
        ("..#..\n..+..\n.....", 1, 0),
        ("..++..", 2, 0),
        ("..++", 1, 1),
        ("#++#\n....", 0, 2),
        (".....\n.#+#.\n.###.\n.....", 1, 0),
        ("..+~", 1, 0),
    ],
)
def test_plus_is_door_mark_only_if_it_faces_exterior(drawing, inner_door_count, mark_count):
    room = Template(drawing).at(5, 5)
    assert len(room.terrain.get("door", ())) == inner_door_count
    assert len(room.marked("+")) == mark_count


def test_room_records_its_orientation_and_terrain_matches_it():
    template = Template(FORGE, "forge", legend=LEGEND, required=True, rotate=True, mirror=True)

    def get_lava_mask(room):
        return room.terrain["lava"].array

    orientations = set()
    for seed in range(40):
        room = planner.generate(templates=[template], seed=seed).room("forge")
        drawn_lava = get_lava_mask(template.at(9, 9))[:, :: -1 if room.mirrored else 1]
        assert np.array_equal(get_lava_mask(room), np.rot90(drawn_lava, -room.turns))
        orientations.add((room.mirrored, room.turns))
    assert len(orientations) == 8


@st.composite
def _drawings(draw):
    """Draw a block of floor, a ring of arbitrary glyphs around it, and a solid border."""
    ring_glyphs, border_glyphs = st.sampled_from("...xxx++~lcm"), st.sampled_from("xxx~lc")
    glyphs = np.array([[draw(border_glyphs) for _ in range(8)] for _ in range(7)])
    glyphs[1:-1, 1:-1] = [[draw(ring_glyphs) for _ in range(6)] for _ in range(5)]
    glyphs[2:-2, 2:-2] = "."
    glyphs[1::4, 1::5] = "c"
    return "\n".join(map("".join, glyphs))


_LEVEL_FACTORIES = {
    "required": lambda template, seed: (
        planner.generate_floors(2, templates=[template], water=0.5, seed=seed).floors
    ),
    "caves": lambda template, seed: [
        planner.generate(templates=[template], layout="caves", seed=seed)
    ],
    "building": lambda template, seed: [
        planner.generate(templates=[template], layout="building", seed=seed)
    ],
    "maze": lambda template, seed: [
        planner.generate(templates=[template], road_style="maze", seed=seed)
    ],
    "winding": lambda template, seed: [
        planner.generate(templates=[template], road_style="winding", seed=seed)
    ],
    "wide": lambda template, seed: [
        planner.generate(templates=[template], road_width=2, seed=seed)
    ],
    "start": lambda template, seed: [
        planner.generate(
            roles={"a": Role(at="start", templates=[template])}, anchor=(20, 20), seed=seed
        )
    ],
    "connect": lambda template, seed: [
        planner.connect(
            [template.at(12, 12), Room.rect(2, 2, 4, 4), Room.rect(26, 9, 4, 4)], seed=seed
        )
    ],
    "graph": lambda template, seed: [
        planner.from_graph(
            nx.compose(nx.path_graph(4), _create_template_graph(template)), seed=seed
        ),
    ],
    "reroll": lambda template, seed: [
        planner.reroll(level := planner.generate(templates=[template], seed=seed), level.rooms[:4])
    ],
}


def _create_template_graph(template):
    graph = nx.Graph()
    graph.add_node(0, template=template)
    return graph


@given(_drawings(), st.sampled_from(list(_LEVEL_FACTORIES)), st.integers(0, 99))
def test_template_with_arbitrary_terrain_gives_valid_levels(drawing, factory_name, seed):
    try:
        template = Template(drawing, "t", legend=LEGEND, required=True, rotate=True, mirror=True)
        levels = _LEVEL_FACTORIES[factory_name](template, seed)
    except PlanError as error:
        assert "breaks" not in str(error)  # noqa: PT017
        reject()
    for level in levels:
        assert_valid(level)
        assert len(level.terrain.get("lava", ())) == drawing.count("l") * any(
            room.template for room in level.rooms
        )
        assert from_json(to_json(level)) == level


def test_terrain_name_with_two_tiles_raises_error():
    first_room = Template("..\n.l", legend={"l": LAVA}).at(2, 2, "a")
    second_room = Template("..\n.l", legend={"l": Terrain("lava")}).at(12, 2, "b")
    with pytest.raises(PlanError, match="'lava' has two tiles"):
        planner.connect([first_room, second_room])


def test_read_uses_file_stem_as_name_and_reports_path_in_errors(tmp_path):
    (tmp_path / "forge.txt").write_bytes(FORGE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Template.read(tmp_path / "forge.txt", legend=LEGEND) == Template(
        FORGE, "forge", legend=LEGEND
    )
    with pytest.raises(PlanError, match=r"forge.txt.*line 6, column 11: '=' is an unknown glyph"):
        Template.read(tmp_path / "forge.txt")
