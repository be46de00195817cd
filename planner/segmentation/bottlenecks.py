"""Find the bottlenecks where open floor narrows between two chambers.

A watershed of the distance transform gives one basin per local maximum. Adjacent basins are merged
in order of decreasing saddle width, unless the saddle is much narrower than both.
"""

import numpy as np
from networkx.utils import UnionFind

from planner.geometry import masks
from planner.geometry.masks import Labels, Mask

# Distances are squared, so they are integers. The widest bottleneck is about eight cells.
_MAX_SADDLE_DISTANCE = 16
_MIN_PEAK_TO_SADDLE_RATIO = 2.5
_MIN_BASIN_AREA = 16
_CORRIDOR_WIDTHS = 2, 3


def find_bottlenecks(floor: Mask) -> Mask:
    """Return a cut across each bottleneck of `floor`, plus any uniform corridor that it crosses."""
    # A rectangle has no bottleneck, so it skips the watershed.
    candidates = masks.select_components(floor, find_inner_corners(floor))
    if not candidates.any():
        return candidates
    chamber_labels = _label_chambers(candidates)
    # Cut on one side of each boundary, including diagonals, so the cut is connected and has no gap.
    cuts = np.zeros_like(floor)
    cuts[1:-1, 1:-1] = (
        masks.reduce_squares(np.maximum, chamber_labels, 3) > chamber_labels[1:-1, 1:-1]
    )
    cuts &= candidates
    corridors = np.zeros_like(floor)
    for width in _CORRIDOR_WIDTHS if cuts.any() else ():
        narrow = masks.open_square(candidates & ~masks.open_square(candidates, width + 1), width)
        corridors |= masks.select_components(narrow & ~corridors, cuts)
    return cuts | corridors


def find_inner_corners(mask: Mask) -> Mask:
    """Return the bottom right cell of each 2x2 square that has exactly three cells of `mask`."""
    corners = np.zeros_like(mask)
    corners[1:, 1:] = masks.reduce_squares(np.add, mask.view(np.uint8), 2) == 3
    return corners


def _label_chambers(floor: Mask) -> Labels:
    """Label each cell of `floor` with its chamber."""
    from scipy.ndimage import distance_transform_edt
    from skimage.segmentation import watershed

    distances = np.rint(distance_transform_edt(floor) ** 2).astype(np.int32)
    basins: Labels = watershed(-distances, mask=floor)  # type: ignore[no-untyped-call]
    basin_count = int(basins.max())
    peak_distances = np.zeros(basin_count + 1, np.int32)
    np.maximum.at(peak_distances, basins[floor], distances[floor])
    peaks = peak_distances.tolist()
    areas = masks.count_cells_by_label(basins, basin_count, floor).tolist()
    merged_basins = UnionFind(range(basin_count + 1))
    for saddle, first_basin, second_basin in _list_saddles(basins, distances):
        first_root, second_root = merged_basins[first_basin], merged_basins[second_basin]
        min_peak, max_peak = sorted((peaks[first_root], peaks[second_root]))
        is_bottleneck = (
            saddle <= _MAX_SADDLE_DISTANCE
            and saddle * _MIN_PEAK_TO_SADDLE_RATIO <= min_peak
            and min(areas[first_root], areas[second_root]) >= _MIN_BASIN_AREA
        )
        if first_root != second_root and not is_bottleneck:
            merged_basins.union(first_root, second_root)
            root = merged_basins[first_root]
            peaks[root] = max_peak
            areas[root] = areas[first_root] + areas[second_root]
    # Label a set by its first basin, because its root may differ between networkx versions.
    label_by_root: dict[int, int] = {}
    label_by_basin = [
        label_by_root.setdefault(merged_basins[basin], basin) for basin in range(basin_count + 1)
    ]
    chamber_labels: Labels = np.array(label_by_basin, np.int32)[basins]
    return chamber_labels


def _list_saddles(basins: Labels, distances: Labels) -> list[list[int]]:
    """Return [saddle distance, basin, basin] for each two adjacent basins, widest saddle first."""
    flat_basins, flat_distances, boundaries = basins.ravel(), distances.ravel(), []
    for stride in (1, basins.shape[1]):
        labels, neighbor_labels = flat_basins[:-stride], flat_basins[stride:]
        indices = np.flatnonzero((labels != neighbor_labels) & (labels > 0) & (neighbor_labels > 0))
        basin_pairs = np.sort([labels[indices], neighbor_labels[indices]], axis=0)
        min_distances = np.minimum(flat_distances[indices], flat_distances[indices + stride])
        boundaries.append(np.vstack([min_distances, basin_pairs]))
    saddles = np.hstack(boundaries).astype(np.int64)
    saddles = saddles[:, np.argsort(-saddles[0], kind="stable")]
    _, first_indices = np.unique(saddles[1] << 32 | saddles[2], return_index=True)
    widest_saddles: list[list[int]] = saddles[:, np.sort(first_indices)].T.tolist()
    return widest_saddles
