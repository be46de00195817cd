"""Run the manual's examples. `python -m tests.manual` regenerates the images that they produce.

An image in `docs/images/` that `diagrams` does not draw shows `level` from the preceding example.
"""

import contextlib
import doctest
import io
import re
import sys
import tempfile
import types
from pathlib import Path

from PIL import Image

import planner
from tests import diagrams
from tests.support import PROJECT_ROOT
from tests.tiled_files import render_map

PAGES = [PROJECT_ROOT / "README.md", *sorted((PROJECT_ROOT / "docs").glob("*.md"))]
IMAGE_DIRECTORY = PROJECT_ROOT / "docs" / "images"
_CODE_BLOCK_OR_IMAGE = re.compile(
    r"^```(\w+)\n(.*?)^```$|\]\((?:docs/)?images/([\w.-]+)\)", re.M | re.S
)


def list_code_blocks(page, language):
    matches = _CODE_BLOCK_OR_IMAGE.findall(page.read_text(encoding="utf-8"))
    return [code for block_language, code, _ in matches if block_language == language]


def run_page(page, output_directory):
    """Run the Python blocks of `page` in the current directory, in order.

    Save the images that `page` links to in `output_directory`.
    """
    module = sys.modules[f"manual_{page.stem}"] = types.ModuleType(f"manual_{page.stem}")
    namespace, pending_images = vars(module), []
    text = page.read_text(encoding="utf-8")
    for language, code, image_name in _CODE_BLOCK_OR_IMAGE.findall(text):
        if language == "python":
            # Pad to the block's line number, so that tracebacks and Hypothesis find the source.
            code = "\n" * text.count("\n", 0, text.index(code)) + code
            previous_names = set(namespace)
            exec(compile(code, str(page), "exec"), namespace)
            for name in sorted(set(namespace) - previous_names):
                if name.startswith("test_"):
                    namespace[name]()
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
            report = io.StringIO()
            results = doctest.DocTestRunner(verbose=False).run(
                example, out=report.write, clear_globs=False
            )
            assert not results.failed, report.getvalue()
            namespace.update(example.globs)
        elif image_name and not image_name.startswith("stage-"):
            pending_images.append(image_name)
        while pending_images and "level" in namespace:
            _save_image(pending_images.pop(), namespace, output_directory)


def _save_image(image_name, namespace, output_directory):
    if image_name == "graph.png":
        diagrams.draw_graph(namespace["graph"], output_directory / image_name)
    elif image_name == "tiled.png":
        if output_directory == IMAGE_DIRECTORY:
            pixels = render_map(Path("level.tmj").resolve(), "art", "floor", "fixtures")
            Image.fromarray(pixels[8:-8, 8:-8]).save(output_directory / image_name)
    else:
        planner.save(
            namespace["level"],
            output_directory / image_name,
            scale=9 if image_name.endswith(".png") else None,
        )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        contextlib.chdir(temporary_directory),
    ):
        for page_path in PAGES:
            run_page(page_path, IMAGE_DIRECTORY)
    diagrams.draw_stages(IMAGE_DIRECTORY)
