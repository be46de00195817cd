import ast
import inspect

import networkx as nx
import pytest

import planner
from tests.support import PROJECT_ROOT, run_python

# Each layer may import only the layers before it.
LAYERS = """
    errors validation rng geometry model files rooms layouts settings segmentation editing routing
    pipeline graph_layout rerolling missions graph_planning checks
    api queries passes io play testing cli
""".split()  # noqa: SIM905


def _iterate_imports():
    """Yield (importing module, imported module) for every import within planner."""
    for path in (PROJECT_ROOT / "planner").rglob("*.py"):
        module = ".".join(path.relative_to(PROJECT_ROOT).with_suffix("").parts).removesuffix(
            ".__init__"
        )
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "planner":
                for alias in node.names:
                    qualified_name = f"{node.module}.{alias.name}"
                    base_path = PROJECT_ROOT / qualified_name.replace(".", "/")
                    is_module = alias.name.islower() and (
                        base_path.with_suffix(".py").exists() or base_path.is_dir()
                    )
                    yield module, qualified_name if is_module else node.module


def test_imports_are_acyclic_and_follow_layer_order():
    edges = [(a, b) for a, b in _iterate_imports() if a not in ("planner", "planner.__main__")]
    assert nx.is_directed_acyclic_graph(nx.DiGraph(edges))
    for importer, imported in edges:
        assert LAYERS.index(importer.split(".")[1]) >= LAYERS.index(imported.split(".")[1])


def test_generate_imports_no_heavy_or_optional_package():
    code = "import planner, sys; str(planner.generate(rooms=60)); print(*sys.modules)"
    loaded_modules = set(run_python("-c", code).stdout.split())
    assert "planner" in loaded_modules
    assert loaded_modules.isdisjoint({"hypothesis", "pygame", "scipy", "PIL", "click", "msgspec"})


@pytest.mark.parametrize(
    "name", [name for name in planner.__all__ if name not in ("Cell", "Layout")]
)
def test_public_names_are_documented_and_their_annotations_evaluate(name):
    obj = getattr(planner, name)
    assert obj.__doc__
    if name != "PlanError":
        assert inspect.signature(obj)


def test_demo_prints_map_and_neighbors():
    output = run_python(PROJECT_ROOT / "demo.py").stdout
    assert "#" * 80 in output
    assert output.count(" neighbours ") == 10
