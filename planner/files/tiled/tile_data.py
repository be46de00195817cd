"""Decode a layer's global tile ids (gids) from any of Tiled's encodings, and transform them."""

import base64
import zlib
from compression import zstd

import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.files.tiled.records import Layer, Map
from planner.validation import format_value

#: The bits of a gid that identify the tile. The others are flip and rotation flags.
TILE_BITS = 2**28 - 1
# The flip flags are the top three bits. Tiled applies the diagonal flip before the other two.
_FLAG_SHIFT = 29
_DIAGONAL, _VERTICAL, _HORIZONTAL = 1, 2, 4
DIAGONAL_FLIP, HORIZONTAL_FLIP = _DIAGONAL << _FLAG_SHIFT, _HORIZONTAL << _FLAG_SHIFT
# Maps each combination of flags to the flags after a further clockwise quarter turn.
_ROTATED_FLAGS = np.array(
    [
        _DIAGONAL * (not flags & _DIAGONAL)
        | _HORIZONTAL * (not flags & _VERTICAL)
        | _VERTICAL * bool(flags & _HORIZONTAL)
        for flags in range(8)
    ],
    np.uint32,
)
# The `wbits` value that accepts both the zlib and the gzip header.
_AUTODETECT_WBITS = 32 + zlib.MAX_WBITS


def decode_gids(layer: Layer, tiled: Map) -> NDArray[np.uint32]:
    """Return the gid of each cell of `layer`, including its flags, indexed [y, x]."""
    cell_count = tiled.width * tiled.height
    try:
        if isinstance(layer.data, list):
            gids = np.array(layer.data, np.uint32)
        elif layer.encoding == "csv":
            gids = np.fromstring(layer.data.strip(), np.uint32, sep=",")
        else:
            gids = np.frombuffer(
                _decode_base64(layer.data, layer.compression, 4 * cell_count + 4), "<u4"
            )
    except (ValueError, zlib.error, zstd.ZstdError) as error:
        raise PlanError(f"the layer {format_value(layer.name)} is damaged: {error}") from None
    if len(gids) != cell_count:
        comparison = "more" if len(gids) > cell_count else "fewer"
        raise PlanError(
            f"the layer {format_value(layer.name)} has {comparison} tiles "
            f"than a map of {tiled.width}x{tiled.height}: save it again from Tiled"
        )
    return gids.reshape(tiled.height, tiled.width)


def _decode_base64(text: str, compression: str, max_bytes: int) -> bytes:
    """Decode `text`, and decompress at most `max_bytes` if `compression` is set."""
    data = base64.b64decode(text)
    if compression == "zstd":
        return zstd.ZstdDecompressor().decompress(data, max_bytes)
    return (
        zlib.decompressobj(_AUTODETECT_WBITS).decompress(data, max_bytes) if compression else data
    )


def transform_gids(gids: NDArray[np.uint32], mirrored: bool, turns: int) -> NDArray[np.uint32]:
    """Return `gids` with each tile's flags updated for a transform of the tile.

    It is flipped horizontally if `mirrored`, and then rotated clockwise by `turns` quarter turns.
    """
    flags = gids >> _FLAG_SHIFT ^ np.uint32(_HORIZONTAL * mirrored)
    for _ in range(turns):
        flags = _ROTATED_FLAGS[flags]
    return np.where(gids, gids & TILE_BITS | flags << _FLAG_SHIFT, 0).astype(np.uint32)
