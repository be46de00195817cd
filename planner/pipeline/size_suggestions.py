"""Make the values that a `SizeError` suggests ones that are known to work.

With templates, roles or an outline, whether a room count or a map size works depends on the seed.
So the suggested values are tried, and adjusted until they give a level.
"""

from collections.abc import Callable

import attrs

from planner.errors import CrowdingError, PlanError, SizeError
from planner.settings import Settings

_MAX_TRIAL_COUNT, _MAX_SLOW_TRIAL_COUNT = 8, 1
# On a larger map, the trials would delay the error too long.
_MAX_TRIAL_CELLS = 1_000_000


def verify_suggestion(
    error: SizeError, settings: Settings, plan_level: Callable[[Settings], object]
) -> PlanError:
    """Return `error` as a PlanError, with other values unless `plan_level` accepts its own."""
    is_estimate = isinstance(error, CrowdingError)
    has_random_fit = settings.templates or settings.roles or settings.shapes or settings.outline
    changes, failed_changes, slow_trial_count = dict(error.changes), list[dict[str, int]](), 0
    for _ in range(_MAX_TRIAL_COUNT if is_estimate or has_random_fit else 0):
        width, height = settings.map_size
        width, height = changes.get("width", width), changes.get("height", height)
        if width * height > _MAX_TRIAL_CELLS:
            break
        try:
            plan_level(attrs.evolve(settings, **changes))
        except PlanError as trial_error:
            failed_changes.append(changes)
            # Any other error comes only after many attempts.
            slow_trial_count += type(trial_error) is not SizeError
            if slow_trial_count > _MAX_SLOW_TRIAL_COUNT:
                break
            if isinstance(trial_error, SizeError):
                changes = changes | trial_error.changes
        else:
            values = " and ".join(f"{name}={value}" for name, value in changes.items())
            verified = SizeError(error.cause, f"use {values}")
            return PlanError(str(verified if failed_changes or is_estimate else error))
        if changes not in failed_changes:
            continue
        if settings.outline is None or settings.outline.is_scalable:
            changes = changes | {"width": width * 3 // 2 + 4, "height": height * 3 // 2 + 4}
        elif changes.get("rooms", 1) > 1:
            changes = changes | {"rooms": changes["rooms"] * 3 // 4}
    if is_estimate or not failed_changes:
        return PlanError(str(error))
    return PlanError(
        f"{error.cause}: use other numbers of rooms, templates and roles, or more space"
    )
