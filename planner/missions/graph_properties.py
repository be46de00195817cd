"""Which attributes of a designer's graph become properties of rooms and roads."""

from collections.abc import Mapping
from typing import Any

from planner.missions.attributes import ATTRIBUTE_NAMES, is_refused_name, normalize_attribute_name
from planner.model.properties import (
    Properties,
    convert_property_value,
    escape_property_name,
    unescape_property_name,
)

# A node's identity and its position in a drawing, whatever made the graph.
_LAYOUT_NAMES = frozenset({"id", "pos", "x", "y", "z"})
#: What Gephi and yEd write for their own use, in lower case.
EDITOR_NAMES = frozenset(
    {"r", "g", "b", "alpha", "color", "shape_type", "timeset", "isgroup", "gid"}
)
#: Graphviz's attributes of nodes and edges, in lower case. In a DOT file they are not the user's.
GRAPHVIZ_NAMES = frozenset(
    """
    area arrowhead arrowsize arrowtail class color colorscheme constraint decorate dir distortion
    edgehref edgetarget edgetooltip edgeurl fillcolor fixedsize fontcolor fontname fontsize
    gradientangle group head_lp headclip headhref headlabel headport headtarget headtooltip headurl
    height href image imagepos imagescale labelangle labeldistance labelfloat labelfontcolor
    labelfontname labelfontsize labelhref labelloc labeltarget labeltooltip labelurl layer len lhead
    lp ltail margin minlen nojustify ordering orientation penwidth peripheries pin rects regular
    root samehead sametail samplepoints shape shapefile showboxes sides skew sortv style tail_lp
    tailclip tailhref taillabel tailport tailtarget tailtooltip tailurl target tooltip url vertices
    width xlabel xlp _draw_ _ldraw_ _hdraw_ _tdraw_ _hldraw_ _tldraw_
    """.split()  # noqa: SIM905
)


def extract_properties(attributes: Mapping[Any, Any]) -> Properties:
    """Return the user's own scalar `attributes` of a node or an edge."""
    properties = {}
    for name, value in attributes.items():
        if not (isinstance(name, str) and name) or _is_never_property(name):
            continue
        if (converted := convert_property_value(value)) is not None:
            properties[unescape_property_name(name, _is_reserved)] = converted
    return properties


def convert_to_attributes(properties: Properties) -> dict[str, Any]:
    """Return attributes for a graph file, from which `extract_properties` gives `properties`."""
    return {escape_property_name(name, _is_reserved): value for name, value in properties.items()}


def _is_never_property(name: str) -> bool:
    return name.lower() in _LAYOUT_NAMES or normalize_attribute_name(name) in ATTRIBUTE_NAMES


def _is_reserved(name: str) -> bool:
    is_drawing_name = name.lower() in EDITOR_NAMES or name.lower() in GRAPHVIZ_NAMES
    return (
        is_drawing_name
        or _is_never_property(name)
        or is_refused_name(name)
        or name.lower() == "type"
    )
