"""Sphinx settings."""

project = "planner"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
exclude_patterns = ["_build"]
default_role = "code"
myst_heading_anchors = 2
autodoc_member_order = "bysource"
autodoc_typehints_format = "short"
