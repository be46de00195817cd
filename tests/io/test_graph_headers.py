import pytest

from planner import PlanError
from tests.io.graph_samples import parse_text


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("csv", ";"), ("tsv", "\t")])
@pytest.mark.parametrize(
    "header", ["Room A,Room B", "node1,node2", "From Room,To Room", "My keep\n\nROOM_1,ROOM_2"]
)
def test_generic_headings_are_a_header(header, format, delimiter):
    text = f"{header}\nhall,crypt\ncrypt,boss room".replace(",", delimiter)
    assert list(parse_text(text, format)) == ["hall", "crypt", "boss room"]


def test_generic_header_names_extra_columns():
    graph = parse_text("Room A,Room B,Lock\nhall,crypt,red", "csv")
    assert list(graph.edges(data=True)) == [("hall", "crypt", {"lock": "red"})]


@pytest.mark.parametrize("header", ["Room A,Room B", "Source,Target"])
def test_repeated_header_is_skipped(header):
    assert list(parse_text(f"{header}\na,b\n{header}\nb,c", "csv")) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("format", "text", "line_number"),
    [
        ("csv", "Von,Nach\nhall,crypt", 1),
        ("csv", "Von,Nach,lock\nhall,crypt,red", 1),
        ("csv", "My keep\nVon,Nach\nhall,crypt", 2),
        ("csv", "My keep,level 1\nRoom A,Room B\nhall,crypt", 1),
        ("csv", "# saved,today\nhall,crypt", 1),
        ("csv", "Room A,Room B\nRoom C,Room D", 1),
        ("csv", "a,b\nhall,crypt", 1),
        ("tsv", "Von\tNach\nhall\tcrypt", 1),
        ("edgelist", "from to\nhall crypt", 1),
        ("edgelist", "# rooms\nDungeon level 1\nhall crypt", 2),
    ],
)
def test_ambiguous_first_row_is_rejected(format, text, line_number):
    with pytest.raises(PlanError, match=f"line {line_number} may be a header or a title"):
        parse_text(text, format)


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("csv", "Room A,Room B", ["Room A", "Room B"]),
        ("csv", "Room A,Room B\nRoom A,Room B", ["Room A", "Room B"]),
        ("csv", "Room A,Room B\nhall,Room\xa0B", ["Room A", "Room B", "hall"]),
        ("csv", "Source,Target\na,b\nc,d", ["a", "b", "c", "d"]),
        ("edgelist", "a b", ["a", "b"]),
        ("edgelist", "a b {}\nc d", ["a", "b", "c", "d"]),
    ],
)
def test_unambiguous_first_row_is_an_edge(format, text, expected):
    assert list(parse_text(text, format)) == expected


def test_csv_name_keeps_its_full_width_space_and_matches_other_spaces():
    graph = parse_text("from,to,one_way\na,竜\u3000の間\n竜 の間,b,竜\xa0の間", "csv")
    assert list(graph) == ["a", "竜\u3000の間", "b"]
    assert graph.edges["竜\u3000の間", "b"] == {"one_way": "竜\u3000の間"}
