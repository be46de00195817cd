"""Convert `Level.settings` to and from plain data."""

from collections.abc import Mapping
from typing import Any

import attrs

from planner.errors import PlanError
from planner.layouts import LAYOUTS
from planner.model.frozen_mapping import FrozenMapping
from planner.settings.level_settings import STORED_OPTIONS, Settings
from planner.validation import format_value

_LAYOUT_PREFIX = "layout."
_NAME_BY_LAYOUT_TYPE = {type(layout): name for name, layout in LAYOUTS.items()}


def encode_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return `options` as JSON values. A layout becomes its name and one entry for each field.

    >>> encode_options({"layout": LAYOUTS["hybrid"], "doors": 0.5})
    {'layout': 'hybrid', 'doors': 0.5, 'layout.wear': 0.5, 'layout.steps': 4}
    """
    values = dict(_validate_options(options))
    if layout := values.get("layout"):
        values["layout"] = _NAME_BY_LAYOUT_TYPE[type(layout)]
        values |= {_LAYOUT_PREFIX + name: value for name, value in attrs.asdict(layout).items()}
    if "shapes" in values:
        values["shapes"] = dict(values["shapes"])
    return values


def decode_options(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Reverse `encode_options`. Raise PlanError for an unknown name or an invalid value."""
    options = {name: value for name, value in values.items() if not name.startswith(_LAYOUT_PREFIX)}
    fields = {name.removeprefix(_LAYOUT_PREFIX): values[name] for name in values.keys() - options}
    if fields:
        layout: Any = _validate_options(options).get("layout", LAYOUTS["scatter"])
        if unknown_names := fields.keys() - attrs.fields_dict(type(layout)):
            raise PlanError(f"{layout!r} has no option {format_value(min(unknown_names))}")
        options["layout"] = attrs.evolve(layout, **fields)
    return _validate_options(options)


def _validate_options(options: Mapping[str, Any]) -> Mapping[str, Any]:
    for name in options:
        if name not in STORED_OPTIONS:
            raise PlanError(
                f"settings has {format_value(name)}: use only {', '.join(STORED_OPTIONS)}"
            )
    return FrozenMapping(Settings(seed=0, **options).get_stored_options())
