"""The corridor widths that are searched for a given `road_width`."""

# Each width costs several passes over the map.
_MAX_CONSECUTIVE_WIDTH = 8


def list_search_widths(road_width: int) -> list[int]:
    """Return the widths from 1 to `road_width`, in order. A long range omits its middle."""
    return [*range(1, min(road_width, _MAX_CONSECUTIVE_WIDTH + 1)), road_width]
