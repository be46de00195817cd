"""`Level.settings` in a save. Each value is JSON text, so that the field has one type."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from planner.errors import PlanError
from planner.files.json_parsing import parse_json
from planner.io.json.records import SettingRecord
from planner.settings.serialization import decode_options, encode_options


def encode_settings(settings: Mapping[str, Any]) -> list[SettingRecord]:
    """Return a record for each of `settings`."""
    return [
        SettingRecord(name, json.dumps(value, default=_convert_number))
        for name, value in encode_options(settings).items()
    ]


def decode_settings(records: Iterable[SettingRecord], json_path: str) -> Mapping[str, Any]:
    """Return the settings in `records`, which belong to the level at `json_path`."""
    try:
        return decode_options(
            {record.name: parse_json(record.value.encode()) for record in records}
        )
    except PlanError as error:
        raise PlanError(f"{json_path}.settings: {error}") from None


def _convert_number(value: Any) -> object:
    """Return a numpy scalar or a Fraction, as a layout's field may be, as a built-in number."""
    return value.item() if hasattr(value, "item") else float(value)
