"""A level built directly from model objects, with an example of every model feature."""

import attrs

from planner import Direction, Door, DoorKind, Key, Level, Lock, Road, Room, Spawn, Terrain, Tile

# Capitals are rooms. Digits are doors, "w" is a road, "~" lava, "s" a statue and "g" grass in A.
SAMPLE_ROWS = [
    "##########################",
    "#AAAAA#BBBBBB#CCCCC#DDDDD#",
    "#AggAA1BBBBBB2CCCCC3DDDDD#",
    "#AggAA#BB~~BB#CCCCC#DDDDD#",
    "#AAAAA#BB~~BB#CCsCC#DDDDD#",
    "#AAAAA4BBBBBB#CCCCC#DDDDD#",
    "#AAAAA#BBBBBB#CCCCC#DDDDD#",
    "###5#####BBBB###6#########",
    "###w#####77BB###w#########",
    "###www###E777###w#########",
    "####ww###EEEE###8#########",
    "####www#EEEEE##FFFF#######",
    "######w9EEEEE#0FFFF#######",
    "########EEEEE#0###########",
    "##########x###w###########",
    "##########wwwww###########",
    "##########################",
]
LAVA, STATUE, GRASS = Terrain("lava", Tile.WATER), Terrain("statue", Tile.WALL), Terrain("grass")
NORTH, EAST, SOUTH, WEST = Direction


def find_glyph_cells(glyphs):
    """Return the cells of SAMPLE_ROWS whose character is in `glyphs`."""
    return [
        (x, y)
        for y, row in enumerate(SAMPLE_ROWS)
        for x, glyph in enumerate(row)
        if glyph in glyphs
    ]


def _create_door(room, direction, glyph, kind=DoorKind.DOOR):
    return Door.from_cells(room, direction, find_glyph_cells(glyph), kind)


def _create_wall_road(room, direction, glyph, other_room, kind=DoorKind.DOOR):
    """Return a road with no cells, whose two doors share the wall cells marked `glyph`."""
    first_door = _create_door(room, direction, glyph, kind)
    return Road((first_door, _create_door(other_room, direction.opposite, glyph, kind)))


GATE = Room.from_cells(find_glyph_cells("Ag"), "gate", tags=["safe"])
HALL = Room.from_cells(find_glyph_cells("B"), "hall")
VAULT = Room.from_cells(find_glyph_cells("C"), "vault", tags="gold, safe")
BOSS = Room.from_cells(find_glyph_cells("D"), "boss")
CAVE = Room.from_cells(find_glyph_cells("E"), "cave")
PIT = Room.from_cells(find_glyph_cells("F"), "pit")

GATE_HALL_ROAD = _create_wall_road(GATE, EAST, "1", HALL)
SECRET_ROAD = _create_wall_road(GATE, EAST, "4", HALL, DoorKind.SECRET)
HALL_VAULT_ROAD = _create_wall_road(HALL, EAST, "2", VAULT)
VAULT_BOSS_ROAD = _create_wall_road(VAULT, EAST, "3", BOSS)
HALL_CAVE_ROAD = _create_wall_road(HALL, SOUTH, "7", CAVE, DoorKind.OPEN)
GATE_CAVE_ROAD = Road.from_cells(
    (_create_door(GATE, SOUTH, "5", DoorKind.OPEN), _create_door(CAVE, WEST, "9")),
    [(x, y) for x, y in find_glyph_cells("w") if x < 8],
)
DROP_ROAD = Road((_create_door(VAULT, SOUTH, "6"), _create_door(PIT, NORTH, "8")), one_way=True)
PIT_CAVE_ROAD = Road.from_cells(
    (_create_door(PIT, WEST, "0", DoorKind.OPEN), _create_door(CAVE, SOUTH, "x")),
    [(x, y) for x, y in find_glyph_cells("w") if x > 8 and y > 12],
)

SAMPLE_LEVEL = Level(
    width=len(SAMPLE_ROWS[0]),
    height=len(SAMPLE_ROWS),
    seed="by hand",
    rooms=(GATE, HALL, VAULT, BOSS, CAVE, PIT),
    roads=(
        GATE_HALL_ROAD,
        SECRET_ROAD,
        HALL_VAULT_ROAD,
        VAULT_BOSS_ROAD,
        HALL_CAVE_ROAD,
        GATE_CAVE_ROAD,
        DROP_ROAD,
        PIT_CAVE_ROAD,
    ),
    start=GATE,
    exit=BOSS,
    stairs_up=(1, 1),
    stairs_down=(23, 4),
    locks=(
        Lock(HALL_VAULT_ROAD.doors[1:], (10, 11), "small"),
        Lock(VAULT_BOSS_ROAD.doors[:1], (17, 12), "boss"),
    ),
    keys=(Key("small", (10, 11), spent=True),),
    spawns=(Spawn("trap", (4, 10)),),
    terrain={
        LAVA: find_glyph_cells("~"),
        STATUE: find_glyph_cells("s"),
        GRASS: find_glyph_cells("g"),
    },
)


def evolve_sample_level(**changes):
    """Return a copy of SAMPLE_LEVEL with `changes` applied to its fields."""
    return attrs.evolve(SAMPLE_LEVEL, **changes)
