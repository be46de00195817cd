import re
import textwrap

import networkx as nx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from planner import (
    PlanError,
    Room,
    Template,
    add_locks,
    connect,
    from_graph,
    generate,
    generate_floors,
)
from planner.rooms.drawings import TemplateDrawing
from planner.rooms.footprints import strip_footprint
from planner.testing import assert_valid

DRAWING = "######\n#.A..+\n#..###\n#c.#\n#+##"
SHOP = Template(DRAWING, "shop", required=True, rotate=True, mirror=True)
BOSS = Template(
    "\n".join(["." * 17] * 5 + ["........B........"] + ["." * 17] * 5), "boss", required=True
)


def test_at_returns_room_with_drawn_floor_and_marks():
    room = Template(DRAWING, "shop").at(10, 20)
    assert room.name == "shop"
    assert room.template == "shop"
    assert room.width == 4
    assert room.height == 3
    assert len(room.cells) == 8
    assert room.marked("A") == ((11, 20),)
    assert room.marked("c") == ((10, 22),)
    assert room.marked("z") == ()


@pytest.mark.parametrize(
    "variant",
    [
        textwrap.indent(DRAWING, "    "),
        textwrap.indent(DRAWING, "\t"),
        DRAWING.replace("\n", "\r\n"),
        DRAWING.replace("\n", "  \n"),
        DRAWING.replace("#", " "),
        f"\n  \n{DRAWING}\n\n   ",
        f"\ufeff{DRAWING}",
    ],
)
def test_whitespace_and_byte_order_mark_are_ignored(variant):
    assert Template(variant) == Template(DRAWING)


@pytest.mark.parametrize(
    ("drawing", "message"),
    [
        ("\n  #..#\n  ####\n  #..#", "line 4, column 4: this floor is disconnected"),
        (".#\n#.", "line 2, column 2"),
        ("..\n.?", "line 2, column 2: '?'"),
        ("+#\n#.", "line 1, column 1: a door mark"),
        ("###", "no floor"),
        ("", "no floor"),
        ("." * 2000, "at most 1024"),
        (None, "must be a str"),
    ],
)
def test_invalid_drawing_raises_error_with_location(drawing, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        Template(drawing)


def _count_edge_marks(template, text):
    """Return how many door marks are not at a `+` of `text`, but just outside one that is floor."""
    plus_cells = {
        (x, y)
        for y, line in enumerate(text.removeprefix("\ufeff").splitlines())
        for x, glyph in enumerate(line.expandtabs())
        if glyph == "+"
    }
    box = TemplateDrawing.from_text(text, {}).find_floor_box()
    return len(set(template.at(box.left, box.top).marked("+")) - plus_cells)


@example("AA\rA+")
@given(st.text("..##+A \n\n\r\t", max_size=30) | st.text(max_size=8))
def test_any_text_gives_drawn_floor_or_plan_error(text):
    try:
        template = Template(text, rotate=True, mirror=True)
    except PlanError:
        return
    expected_floor_count = sum(glyph == "." or glyph.isalnum() for glyph in text)
    expected_floor_count += _count_edge_marks(template, text)
    for room in map(strip_footprint, template.variants):
        assert len(room.cells) - len(room.terrain.get("door", ())) == expected_floor_count
        assert Room.from_cells(room.cells).mask == room.mask
    assert Template(template.drawing).drawing == template.drawing


def test_variant_count_follows_rotate_and_mirror():
    option_sets = [{}, {"mirror": True}, {"rotate": True}, {"mirror": True, "rotate": True}]
    assert [len(Template(DRAWING, **options).variants) for options in option_sets] == [1, 2, 4, 8]


@given(st.integers(), st.sampled_from(["scatter", "bsp", "overlap", "hybrid"]))
def test_required_templates_appear_once_with_doors_only_on_marks(seed, layout):
    dungeon = generate_floors(
        2, rooms=12, templates=[SHOP, BOSS], layout=layout, exit="boss", water=1, seed=seed
    )
    for level in dungeon.floors:
        assert_valid(level)
        assert sorted(room.template for room in level.rooms if room.template) == ["boss", "shop"]
        assert len(level.rooms) == 12
        assert level.exit.name == "boss"
        assert level.exit.width == 17
        shop = level.room("shop")
        assert {door.cell for door in level.doors_of(shop)} <= set(shop.marked("+"))
        [marked_cell] = level.exit.marked("B")
        assert marked_cell in level.exit.cells
        assert marked_cell != level.stairs_down


def test_templates_are_chosen_by_weight():
    common, rare = Template("...\n.A.\n...", "common", weight=2), Template("...\n...\n...", "rare")
    rooms = generate(400, 400, 800, templates=[common, rare], seed=1).rooms
    fractions = [
        sum(room.template == name for room in rooms) / 800 for name in ("common", "rare", None)
    ]
    assert fractions == pytest.approx([0.5, 0.25, 0.25], abs=0.05)


def test_unreachable_templates_are_replaced_on_large_map():
    cell = Template("#+#\n...\n...", "cell", weight=3)
    level = generate(300, 300, 600, templates=[cell], seed=1)
    assert len(level.rooms) == 600
    assert level.pruned == ()
    assert sum(room.template == "cell" for room in level.rooms) > 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"templates": SHOP}, "list of Template"),
        ({"templates": [SHOP, SHOP]}, "rename one"),
        ({"templates": [SHOP, BOSS], "rooms": 1}, "rooms=2 or more"),
        ({"templates": [BOSS], "width": 18}, "width=19"),
        ({"templates": [BOSS], "rooms": 66}, "required templates do not fit"),
        ({"templates": [SHOP], "road_width": 2}, "road_width=2"),
        ({"templates": [SHOP], "layout": "screens"}, "conflicts with layout"),
        (
            {"templates": [Template(".+", name, required=True) for name in "abc"], "rooms": 3},
            "need 4 doors between them, but the templates have 3 door sites",
        ),
    ],
)
def test_unplaceable_templates_raise_error(options, message):
    with pytest.raises(PlanError, match=message):
        generate(**options, seed=1)


def test_required_template_without_name_raises_error():
    with pytest.raises(PlanError, match="name"):
        Template("..", required=True)


@pytest.mark.parametrize("seed", range(8))
def test_many_required_templates_with_one_door_are_all_placed(seed):
    drawings = ["#+#\n...\n...", "...+\n...", "...\n...\n#+#", "+...\n ..."]
    templates = [
        Template(drawings[index % 4], f"cell {index}", required=True) for index in range(40)
    ]
    level = generate(400, 400, 700, templates=templates, seed=seed)
    assert sum(room.template is not None for room in level.rooms) == 40


def _create_rectangle_template(width, height, name=None, **options):
    return Template("\n".join(["." * width] * height), name, **options)


@pytest.mark.parametrize("layout", ["scatter", "bsp", "overlap", "hybrid"])
@pytest.mark.parametrize("seed", range(5))
def test_large_required_template_is_placed_if_it_fits(layout, seed):
    def count_generated_rooms(width, height, room_count, template_size):
        hall = _create_rectangle_template(*template_size, "hall", required=True)
        level = generate(width, height, room_count, templates=[hall], layout=layout, seed=seed)
        assert_valid(level)
        assert level.room("hall")
        return len(level.rooms)

    assert count_generated_rooms(40, 25, None, (20, 12)) > 1
    assert count_generated_rooms(80, 45, 2, (70, 35)) == 2
    assert count_generated_rooms(80, 45, None, (78, 43)) == 1


def test_required_templates_are_packed_when_space_is_tight():
    halls = [
        _create_rectangle_template(15, 10, f"hall {index}", required=True) for index in range(12)
    ]
    assert len(generate(rooms=12, templates=halls, seed=1).rooms) == 12


@given(st.integers(5, 70), st.integers(5, 40), st.integers())
def test_room_count_suggested_for_required_templates_succeeds(width, height, seed):
    options = {
        "templates": [_create_rectangle_template(width, height, "hall", required=True)],
        "seed": seed,
    }
    with pytest.raises(PlanError) as error_info:
        generate(rooms=67, **options)
    max_room_count = int(re.search(r"use rooms=(\d+)", str(error_info.value))[1])
    assert len(generate(rooms=max_room_count, **options).rooms) == max_room_count


def test_map_size_suggested_for_required_templates_succeeds():
    options = {
        "templates": [_create_rectangle_template(50, 30, name, required=True) for name in "ab"],
        "seed": 1,
    }
    with pytest.raises(PlanError) as error_info:
        generate(**options)
    size = re.search(r"width=(\d+) and height=(\d+)", str(error_info.value)).groups()
    assert generate(*map(int, size), **options).room("b")


@pytest.mark.parametrize("layout", ["scatter", "bsp", "overlap"])
@pytest.mark.parametrize(
    "templates",
    [
        [_create_rectangle_template(13, 5, "long")],
        [
            _create_rectangle_template(7, 7, "square"),
            Template("#+#\n...\n...", "cell", rotate=True),
        ],
    ],
)
def test_every_room_is_template_when_rect_has_zero_weight(layout, templates):
    for room_count in (None, 12):
        options = {"shapes": {"rect": 0}, "templates": templates, "layout": layout}
        for level in generate_floors(4, rooms=room_count, seed=1, **options).floors:
            assert all(room.template for room in level.rooms)
            assert_valid(level)


def test_every_room_is_shaped_when_rect_has_zero_weight():
    level = generate(shapes={"rect": 0, "cross": 1}, room_size=(2, 6), seed=1)
    assert not any(room.floor.all() for room in level.rooms)


def test_at_overrides_room_name_and_keeps_template_name():
    cell = _create_rectangle_template(3, 3, "cell")
    level = connect([cell.at(1, 1), cell.at(8, 1, "east"), cell.at(15, 1, name=None)])
    assert [(room.name, room.template) for room in level.rooms] == [
        ("cell", "cell"),
        ("east", "cell"),
        (None, "cell"),
    ]


def test_enclosed_door_mark_raises_error_naming_recess():
    court = Template(".......\n.#####.\n.#####.\n.#####.\n.##+##.\n.......", "a", required=True)
    with pytest.raises(PlanError, match="recess"):
        generate(templates=[court])
    graph = nx.Graph(["ab"])
    graph.nodes["a"]["template"] = court
    with pytest.raises(PlanError, match="recess"):
        from_graph(graph)


def test_door_mark_in_wide_recess_is_used():
    bay = Template("..###..\n..#+#..\n.......", "bay", required=True)
    level = generate(templates=[bay], seed=1)
    assert [door.cell for door in level.doors_of(level.room("bay"))] == [
        *level.room("bay").marked("+")
    ]


def test_layout_room_with_name_of_required_template_raises_error():
    rooms = [Room.rect(2, 2, 6, 6, "shop"), Room.rect(20, 2, 6, 6)]
    with pytest.raises(PlanError, match="named 'shop', as a required template is"):
        generate(layout=lambda request, rng: rooms, templates=[SHOP])


def test_stairs_and_keys_avoid_required_templates():
    for seed in range(40):
        level = add_locks(generate(rooms=8, templates=[SHOP, BOSS], seed=seed), 3)
        cells = [level.stairs_up, level.stairs_down, *(lock.key for lock in level.locks)]
        assert [level.at(cell).template for cell in cells] == [None] * 5


def test_stairs_and_keys_use_required_template_if_requested_or_unavoidable():
    assert generate(templates=[SHOP], start="shop", seed=1).start.name == "shop"
    level = generate(rooms=2, templates=[BOSS], seed=1)
    assert level.start.name is None
    assert level.exit.name == "boss"
    level = connect([Room.rect(1, 1, 4, 4), BOSS.at(8, 1), Room.rect(30, 1, 4, 4)], seed=1)
    keys = [level.at(lock.key).name for lock in add_locks(level, 2).locks]
    assert keys == [None, "boss"]


def test_stairs_avoid_marks_in_single_room_level():
    level = generate(rooms=1, templates=[Template("A..\n..B", "cell", required=True)], seed=1)
    assert {level.stairs_up, level.stairs_down}.isdisjoint(cell for _, cell in level.start.marks)
