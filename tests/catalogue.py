"""Snapshot levels whose text CI compares. `python -m tests.catalogue` regenerates the file."""

import networkx as nx

import planner
from tests.support import DATA_DIRECTORY

CATALOGUE_PATH = DATA_DIRECTORY / "catalogue.txt"
CALLS = (
    "generate(seed=1)",
    "generate(seed=-1, rooms=50)",
    "generate(50, 24, seed='crypt', loops=0)",
    "generate(50, 24, seed=2, layout='bsp', loops=1)",
    "generate(50, 24, seed=3, layout='overlap')",
    "generate(50, 24, seed=4, layout='hybrid')",
    "generate(50, 24, seed=5, layout='caves', water=0.2)",
    "generate(50, 24, seed=6, layout=Caves(wall=0.5, natural=True))",
    "generate(60, 30, seed=7, road_width=2, shapes={'round', 'cross', 'l', 'pillared'})",
    "generate(50, 24, seed=8, templates=[Template('.A.+\\n...', 'shop', required=True)])",
    "generate(50, 24, seed=15, layout='accretion', road_style='winding')",
    "generate(50, 24, seed=16, layout='building', outline='#..#\\n....\\n....')",
    "generate(50, 24, seed=17, layout='screens', room_size=(4, 7))",
    "generate(50, 24, seed=18, road_style='maze', doors=0.5)",
    "add_lakes(generate(50, 24, seed=19, road_style='branching'), 0.12)",
    "reroll(level := generate(50, 24, seed=20), level.rooms[:3])",
    "generate_floors(2, 40, 16, seed=9)",
    "populate(add_locks(generate(60, 30, seed=10), 3), {'orc': 9, 'pit': Rule(4, deeper=True)})",
    "generate(60, 30, seed=13, roles={'boss': Role(at='exit', doors=1), 'den': Role(2, depth=2)})",
    "generate_floors(1, 60, 30, seed=14, loops=1, locks=1, vaults=1, shortcuts=1, secrets=1)",
    "connect([Room.rect(2, 2, 5, 4, 'a'), Room.rect(9, 8, 4, 4, 'b')], seed=11)",
    "from_graph(nx.relabel_nodes(nx.wheel_graph(7), dict(enumerate('abcdefg'))), seed=12)",
)  # fmt: skip


def render_catalogue():
    """Return each of CALLS, followed by the text of the level that it produces."""
    namespace = {name: getattr(planner, name) for name in planner.__all__} | {"nx": nx}
    return "".join(f"{call}\n{eval(call, namespace)}\n\n" for call in CALLS)


if __name__ == "__main__":
    CATALOGUE_PATH.write_text(render_catalogue(), encoding="utf-8", newline="\n")
