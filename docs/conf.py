"""Sphinx's settings."""

import fewlabel

project, release = "fewlabel", fewlabel.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
html_theme, html_title = "furo", f"fewlabel {release}"
html_show_copyright = False
templates_path = ["templates"]
exclude_patterns = ["templates"]
myst_heading_anchors = 3
numpydoc_show_class_members = False
autodoc_typehints = "none"  # The docstrings give the types in words.


def skip_routing(app: object, what: str, name: str, *_: object) -> bool | None:
    """Leave out scikit-learn's methods for routing metadata, which its own manual describes."""
    is_routing = name.endswith("_request") or name == "get_metadata_routing"
    return True if is_routing or name in ("set_output", "get_params", "set_params") else None


def setup(app) -> None:
    app.connect("autodoc-skip-member", skip_routing)
