"""Read image sizes. Tiled uses the size of the file, not the size that a map records."""

from pathlib import Path

from PIL import Image


def read_image_size(path: Path) -> tuple[int, int] | None:
    """Read the width and height from the file's header, or return None if Pillow cannot."""
    try:
        if not path.is_file():
            return None
        with Image.open(path) as image:
            return image.size
    except OSError, ValueError, Image.DecompressionBombError:
        return None
