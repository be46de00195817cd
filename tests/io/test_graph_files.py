"""Read graph files in every supported format."""

import sys

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner import PlanError, from_graph, read_graph

EDGES = [("gate", "hall"), ("hall", "竜#2")]


def _write_and_read_graph(directory, data, name="graph.edgelist"):
    (directory / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_graph(directory / name)


def _format_graphml(**hall_attributes):
    graph = nx.Graph(EDGES)
    graph.nodes["hall"].update(hall_attributes)
    return "\n".join(nx.generate_graphml(graph))


@pytest.mark.parametrize(
    "text",
    [
        "gate hall\nhall 竜#2",
        "\ufeffgate hall\r\nhall 竜#2\r\n",
        "# rooms\n\n  gate\thall  # in\n \rhall   竜#2 \n\n",
        "gate hall {}\nhall 竜#2 {'weight': 3}\n",
        "gate hall 1.0\nhall 竜#2 2.5\n",
        "gate hall 1\nhall\t竜#2\t20 # far\n",
        "'gate' \"hall\"\n\u201chall\u201d 竜#2 {'weight': np.float64(3)}\n",
    ],
)
def test_edge_list_accepts_common_syntax_variants(text, tmp_path):
    assert list(_write_and_read_graph(tmp_path, text).edges) == EDGES


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a b\nb,c\n", "line 2"),
        ("a b\ngreat hall boss\n", "line 2"),
        ("Great Hall,Crypt\n", "format csv"),
        ("Great Hall;Crypt\n", "format csv"),
        ("hall\troom 2\n", "line 1"),
        ('"great hall\n', "line 1"),
        ("1 2 3 4\n", "line 1"),
        ("a b {'lock': brass}", "write it as"),
        ("a, b\nb, c\n", "line 1"),
        ("a b".encode("utf-16"), "UTF-8"),
        ("a b".encode("utf-16-le"), "UTF-8"),
        ("café b".encode("latin-1"), "UTF-8"),
    ],
)
def test_ambiguous_edge_list_raises_plan_error(data, message, tmp_path):
    with pytest.raises(PlanError, match=message):
        _write_and_read_graph(tmp_path, data)


def test_graphml_provides_sizes_and_templates(tmp_path):
    def build_hall(**hall_attributes):
        return from_graph(
            _write_and_read_graph(tmp_path, _format_graphml(**hall_attributes), "a.GraphML"), seed=1
        ).room("hall")

    assert build_hall(size="12 X 3").width == 12
    assert build_hall(size="12x3").height == 3
    assert build_hall(template="...\n.A.\n...").marked("A")
    assert build_hall(size=10.0) == build_hall()
    with pytest.raises(PlanError, match="write it as 7x5"):
        build_hall(size="big")


@given(st.text("ab1 \t\n\r#{}.,\ufeff\0", max_size=20).map(str.encode) | st.binary(max_size=20))
def test_arbitrary_edge_list_yields_edge_per_line_or_raises_plan_error(tmp_path, data):
    try:
        graph = _write_and_read_graph(tmp_path, data)
    except PlanError:
        return
    lines = [line.split() for line in data.decode("utf-8-sig").splitlines()]
    expected = {frozenset(words[:2]) for words in lines if words and not words[0].startswith("#")}
    assert set(map(frozenset, graph.edges)) == expected


@given(st.integers(0, 700), st.integers(0, 20), st.text('<>/="a1& ', max_size=4))
def test_corrupted_graphml_yields_level_or_raises_plan_error(tmp_path, start, length, patch):
    text = _format_graphml(size="5x5", depth=3)
    try:
        graph = _write_and_read_graph(
            tmp_path, text[:start] + patch + text[start + length :], "a.graphml"
        )
        level = from_graph(graph, seed=1)
    except PlanError:
        return
    assert [room.name for room in level.rooms] == list(graph)


def _collect_edge_names(graph):
    return {"/".join(sorted(edge)) for edge in graph.edges}


def test_edge_list_reads_quoted_names_and_networkx_attributes(tmp_path):
    graph = _write_and_read_graph(
        tmp_path, """"Great Hall" "Crypt, #1" 3\nking's 'Great Hall' {'lock': 'a'}"""
    )
    assert _collect_edge_names(graph) == {"Crypt, #1/Great Hall", "Great Hall/king's"}
    assert graph.edges["king's", "Great Hall"] == {"lock": "a"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Great Hall,Crypt\nCrypt,"Pit, deep"'),
        ("a.CSV", "\ufeffGreat Hall;Crypt\r\n;\r\nCrypt;Pit, deep\r\n"),
        ("a.csv", 'Great Hall, Crypt, 1\n\n"Crypt", "Pit, deep", 2.5,,\n'),
        ("a.csv", "sep=;\nGreat\xa0Hall;Crypt\nCrypt;Pit, deep"),
        ("a.csv", 'My keep,\nFROM,To\nGreat Hall,Crypt\nCrypt,"Pit, deep"'),
        ("a.csv", "Id;Target;Source;Weight\n0;Crypt;Great Hall;1,5\n1;Pit, deep;Crypt;2,5"),
        ("a.tsv", "Source\tTarget\nGreat Hall\tCrypt\nCrypt\tPit, deep\n"),
        ("a.tsv", "Great Hall\tCrypt\rCrypt\tPit, deep"),
    ],
)
def test_table_accepts_spreadsheet_export_variants(name, text, tmp_path):
    assert _collect_edge_names(_write_and_read_graph(tmp_path, text, name)) == {
        "Crypt/Great Hall",
        "Crypt/Pit, deep",
    }


def test_extra_columns_become_attributes_named_by_header(tmp_path):
    text = "Source,Target,Type,Lock,One way,Secret\na,b,Undirected,brass,,TRUE\nb,c,,,c,no\nb,a\n"
    assert list(_write_and_read_graph(tmp_path, text, "a.csv").edges(data=True)) == [
        ("a", "b", {"lock": "brass", "secret": True}),
        ("b", "c", {"one_way": "c", "secret": False}),
    ]


def test_row_without_target_sets_room_attributes(tmp_path):
    text = 'from,to,Keys,size\na,b\nb,,"red, blue",7x5\n'
    assert _write_and_read_graph(tmp_path, text, "a.csv").nodes["b"] == {
        "keys": "red, blue",
        "size": (7, 5),
    }
    with pytest.raises(PlanError, match="on an edge, which is ambiguous"):
        _write_and_read_graph(tmp_path, "from,to,keys\na,b,red", "a.csv")


def _format_yed_graph(body, keys=""):
    namespaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:yworks"'
    return f'<graphml {namespaces}><key id="g" for="node"/>{keys}<graph>{body}</graph></graphml>'


def _format_yed_node(node, label, children="", attributes=""):
    shape = f'<data key="g"><y:ShapeNode><y:NodeLabel>{label}</y:NodeLabel></y:ShapeNode></data>'
    return f'<node id="{node}" {attributes}>{shape}{children}</node>'


def _format_edge(source, target, attributes=""):
    return f'<edge source="{source}" target="{target}" {attributes}/>'


def _format_wing_group(group_type="group"):
    members = (
        _format_yed_node("n1::n0", "Crypt")
        + _format_yed_node("n1::n1", "Pit")
        + _format_edge("n1::n0", "n1::n1")
    )
    return _format_yed_node(
        "n1", "Wing", f"<graph>{members}</graph>", f'yfiles.foldertype="{group_type}"'
    )


GEXF = """<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz"><graph>
<attributes class="node"><attribute id="0" title="Size" type="string"/></attributes>
<nodes><node id="0" label="Great Hall"><viz:size value="10.0"/>
<attvalues><attvalue for="0" value="7x5"/></attvalues></node>
<node id="1" label="Crypt"/><node id="2" label="Pit"/></nodes>
<edges><edge source="0" target="1" type="directed"/><edge source="1" target="2"/></edges>
</graph></gexf>"""
GML = """Creator "yFiles"
graph
[ node [ id 0 label "Great Hall" size "7x5" ] node [ id 9 label "Wing" isGroup 1 ]
  node [ id 1 label "Crypt" gid 9 ] node [ id 2 label "Pit" ]
  edge [ source 0 target 1 ] edge [ source 1 target 0 ] edge [ source 1 target 2 ] ]"""
DOT = """// A keep
digraph keep { 0 [label="Great\\nHall" size="7x5"]; 1 [label=Crypt]
subgraph cluster_wing { label=Wing; Pit [label="\\N"]; 1 -> Pit:n } 0 -> 1 -> 0 }"""
HALL_NODE = _format_yed_node("0", "Great\nHall", '<data key="s">7x5</data>')
SIZE_KEY = '<key id="s" for="node" attr.name="size"/>'
SAMPLE_FILES = {
    "a.graphml": _format_yed_graph(
        HALL_NODE + _format_wing_group() + _format_edge("0", "n1::n0", 'directed="false"'), SIZE_KEY
    ),
    "folder.xml": _format_yed_graph(
        HALL_NODE + _format_wing_group("folder") + _format_edge("0", "n1::n0"), SIZE_KEY
    ),
    "a.gexf": GEXF,
    "a.gml": GML,
    "a.dot": DOT,
    "a.gv": DOT.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("suffix", ["original", ".txt"])
@pytest.mark.parametrize("name", SAMPLE_FILES)
def test_rooms_are_named_by_label_and_groups_are_skipped(name, suffix, tmp_path):
    graph = _write_and_read_graph(
        tmp_path, f"\ufeff{SAMPLE_FILES[name]}", name if suffix == "original" else "a.txt"
    )
    assert list(graph) == ["Great Hall", "Crypt", "Pit"]
    assert _collect_edge_names(graph) == {"Crypt/Great Hall", "Crypt/Pit"}
    assert graph.nodes["Great Hall"] == {"id": "0", "label": "Great Hall", "size": (7, 5)}


@pytest.mark.parametrize("label", ["", "Crypt"])
def test_rooms_are_named_by_id_unless_all_labels_are_unique(label, tmp_path):
    text = _format_yed_graph(
        _format_yed_node("n0", "Crypt") + _format_yed_node("n1", label) + _format_edge("n0", "n1")
    )
    assert list(_write_and_read_graph(tmp_path, text, "a.graphml")) == ["n0", "n1"]


def test_node_references_resolve_to_labels(tmp_path):
    text = "graph { start=0; 0 [label=gate]; 1 [label=pit]; edge [one_way=1]; 0 -- 1 }"
    graph = _write_and_read_graph(tmp_path, text, "a.dot")
    assert graph.graph["start"] == "gate"
    assert graph.edges["gate", "pit"] == {"one_way": "pit"}


def test_graphml_defaults_apply_unless_empty(tmp_path):
    keys = """<key id="t" for="node" attr.name="template" attr.type="string"><default/></key>
    <key id="s" for="all" attr.name="size"><default>7x5</default></key>"""
    graph = _write_and_read_graph(tmp_path, _format_yed_graph('<node id="a"/>', keys), "a.graphml")
    assert graph.nodes["a"] == {"size": (7, 5)}


@pytest.mark.parametrize("format", ["graphml", "gexf", "gml"])
def test_networkx_output_round_trips(format, tmp_path):
    graph = nx.Graph(EDGES)
    graph.nodes["hall"]["template"] = "...\n.A."
    graph.edges["gate", "hall"].update(lock="brass", secret=True)
    getattr(nx, f"write_{format}")(graph, tmp_path / "keep")
    loaded_graph = read_graph(str(tmp_path / "keep"), format.upper())
    assert list(loaded_graph.edges) == EDGES
    assert loaded_graph.nodes["hall"]["template"] == "...\n.A."
    assert loaded_graph.edges["gate", "hall"] == {"lock": "brass", "secret": True}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.graphml",
            _format_yed_graph(_format_yed_node("a", "") + _format_edge("a", "z")),
            "'z', which is not among the nodes",
        ),
        ("a.gexf", GEXF.replace('target="2"', 'target="z"'), "'z', which is not among the nodes"),
        ("a.gml", GML.replace("target 2", "target 7"), "undefined target 7"),
        (
            "a.graphml",
            _format_yed_graph(HALL_NODE + _format_wing_group() + _format_edge("0", "n1"), SIZE_KEY),
            "the group 'Wing'",
        ),
        (
            "a.graphml",
            _format_yed_graph(_format_yed_node("a", "") * 2),
            "two nodes have the id 'a'",
        ),
        ("a.graphml", GEXF, "its root is"),
        ("a.dot", "graph {\n a -> b }", "line 2"),
        ("a.dot", "graph { 2nd -- b }", "in quotes"),
        ("a.csv", "a,b\nc\n", "line 2"),
        ("a.csv", "a,b,brass\n", "column with no name"),
        ("a.csv", "Saved,today\nSource,Target\na,b", "put the header first"),
        ("a.csv", "a,b;c\n", "both"),
        ("a.csv", 'a,"b\nb,c\nc,d\n', "quote is not closed"),
        ("a.csv", "Id,Label\n0,hall\n", "table of nodes"),
        ("a.csv", "from,to,lock\na,b,red\nb,a,blue\n", "lock='red' and with 'blue'"),
        ("a.mmd", "a --> b", "Mermaid"),
        ("a.txt", "%% keep\ngraph TD\n a --> b", "Mermaid"),
        ("a.drawio", "", "draw.io"),
        ("a.xml", '<?xml version="1.0"?>\n<mxfile/>', "draw.io"),
        ("a.tgf", "1 hall\n2 crypt\n#\n1 2\n", "Trivial Graph Format"),
        ("a.xlsx", "PK", "workbook"),
    ],
    ids=lambda text: text[:20],
)
def test_unreadable_file_raises_plan_error_with_cause(name, text, message, tmp_path, capfd):
    with pytest.raises(PlanError, match=message):
        _write_and_read_graph(tmp_path, text, name)
    assert capfd.readouterr() == ("", "")


def test_dot_is_read_without_pygraphviz(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert list(_write_and_read_graph(tmp_path, DOT, "a.dot")) == ["Great Hall", "Crypt", "Pit"]


@pytest.mark.parametrize("name", [*SAMPLE_FILES, "a.csv"])
@given(st.integers(0, 400), st.integers(0, 20), st.text('<>/="a1&[]{},;\n ', max_size=4))
def test_corrupted_file_yields_graph_or_raises_plan_error(tmp_path, name, start, length, patch):
    text = SAMPLE_FILES.get(name, 'Source,Target,lock\n"a",b,red\n' * 9)
    try:
        graph = _write_and_read_graph(tmp_path, text[:start] + patch + text[start + length :], name)
    except PlanError:
        return
    assert all(type(node) is str for node in graph)


def test_room_attributes_merge_across_rows(tmp_path):
    table = "Source,Target,keys,lock\na,b,,FALSE\na,,red\na,,blue\n"
    level = from_graph(_write_and_read_graph(tmp_path, table, "a.csv"))
    assert sorted(key.name for key in level.keys) == ["blue", "red"]
    assert level.locks == ()
    with pytest.raises(PlanError, match="line 4 sets size='5x5' for a room"):
        _write_and_read_graph(tmp_path, "Source,Target,size\na,b\na,,4x4\na,,5x5", "a.csv")


def test_parallel_locked_and_unlocked_edges_raise_plan_error(tmp_path):
    graph = nx.MultiGraph([("a", "b"), ("a", "b", {"lock": "red"})])
    with pytest.raises(PlanError, match="insert a room into one of the parallel edges"):
        _write_and_read_graph(tmp_path, "\n".join(nx.generate_graphml(graph)), "a.graphml")
    with pytest.raises(PlanError, match="insert a room into one of the parallel edges"):
        from_graph(graph)


def test_dot_reads_lists_written_by_networkx(tmp_path):
    text = (
        """graph { "a (old)" [keys="['x', 'y']"]; "a (old)" -- b [side="('a (old)', 'east')"] }"""
    )
    graph = _write_and_read_graph(tmp_path, text, "a.dot")
    assert graph.nodes["a (old)"]["keys"] == ["x", "y"]
    assert graph.edges["a (old)", "b"]["side"] == ("a (old)", "east")


def test_edge_list_rejects_table_header(tmp_path):
    with pytest.raises(PlanError, match="use the format tsv"):
        _write_and_read_graph(tmp_path, "Source\tTarget\na\tb\n", "a.txt")


@pytest.mark.parametrize("name", ["a.dot", "a.gml"])
def test_carriage_return_ends_a_line(name, tmp_path):
    graph = _write_and_read_graph(tmp_path, SAMPLE_FILES[name].replace("\n", "\r"), name)
    assert _collect_edge_names(graph) == {"Crypt/Great Hall", "Crypt/Pit"}
