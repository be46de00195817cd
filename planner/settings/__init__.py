"""The options of a call: their types, defaults and validation."""

from planner.settings.level_settings import Settings

__all__ = ["Settings"]
