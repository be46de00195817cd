"""Record calls to planner as source code, so that a failing example can be reproduced."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import attrs
import networkx as nx
import numpy as np

from planner.model import Level, Room, Tile
from planner.rooms.templates import Template


class RecordedLevel(NamedTuple):
    """A level and a Python expression that rebuilds it, using `planner` and `networkx`."""

    level: Level
    code: str

    def apply_pass(self, level_pass: Callable[..., Level], argument: object) -> RecordedLevel:
        """Return `level_pass(self.level, argument)`, with the call added to the code."""
        code = f"planner.{level_pass.__name__}({self.code}, {format_expression(argument)})"
        return RecordedLevel(level_pass(self.level, argument), code)


def record_call(factory: Callable[..., Level], *args: object, **kwargs: Any) -> RecordedLevel:
    """Call `factory(*args, **kwargs)`. The recorded code omits keywords equal to their default."""
    level = factory(*args, **kwargs)
    defaults = dict(factory.__kwdefaults__ or {})
    formatted_arguments = [*map(format_expression, args)] + [
        f"{name}={format_expression(value)}"
        for name, value in (kwargs | {"seed": level.seed}).items()
        if name not in defaults or format_expression(value) != format_expression(defaults[name])
    ]
    return RecordedLevel(level, f"planner.{factory.__name__}({', '.join(formatted_arguments)})")


def format_expression(value: object) -> str:
    """Return a Python expression that evaluates to `value`."""
    match value:
        case Template():
            option_names = ("weight", "required", "rotate", "mirror")
            keywords = ", ".join(f"{name}={getattr(value, name)!r}" for name in option_names)
            if value.source:
                return f"planner.Template.read({value.source!r}, {value.name!r}, {keywords})"
            keywords += f", legend={format_expression(dict(value.legend))}" * bool(value.legend)
            return f"planner.Template({value.drawing!r}, {value.name!r}, {keywords})"
        case Room() if value.is_rect:
            return f"planner.Room.rect({value.x}, {value.y}, {value.width}, {value.height})"
        case Room():
            return f"planner.Room.from_cells({list(value.cells)})"
        case nx.Graph():
            return f"networkx.Graph({nx.to_dict_of_lists(value)})"
        case Mapping():
            entries = (f"{key!r}: {format_expression(item)}" for key, item in value.items())
            return "{" + ", ".join(entries) + "}"
        case list() | tuple() if any(attrs.has(type(item)) for item in value):
            return f"[{', '.join(map(format_expression, value))}]"
        case Tile():
            return f"planner.Tile.{value.name}"
        case np.generic():
            return repr(value.item())
    if attrs.has(value_type := type(value)) and value_type.__module__.startswith("planner."):
        fields = (
            f"{field.alias}={format_expression(getattr(value, field.name))}"
            for field in attrs.fields(value_type)
        )
        return f"planner.{value_type.__name__}({', '.join(fields)})"
    return getattr(value, "__name__", None) or repr(value)
