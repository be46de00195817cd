"""Rewrite the file paths in a layer, an object or a tileset."""

import re
from collections.abc import Callable
from pathlib import Path

from planner.files.disk import validate_path
from planner.files.tiled.properties import replace_values
from planner.files.tiled.records import Fields
from planner.files.tiled.xml_conversion import transform_elements

_URL_PREFIX = re.compile(r":/|[A-Za-z][A-Za-z0-9+.-]+:/")


def rebase_paths(fields: Fields, directory: Path, format_path: Callable[[Path], str]) -> Fields:
    """Copy `fields`, joining each path to `directory` and passing it through `format_path`."""

    def rebase_path(text: object) -> object:
        is_url = _URL_PREFIX.match(str(text))
        return text if is_url else format_path(directory / validate_path(text))

    def rebase_element(element: Fields) -> Fields:
        paths = {
            key: rebase_path(element[key]) for key in ("image", "template") if element.get(key)
        }
        return replace_values(element, "file", rebase_path) | paths

    return transform_elements(fields, rebase_element)
