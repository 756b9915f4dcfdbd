"""The scripts that the page holds: BokehJS, which draws the map, and our own."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from bokeh.util.paths import static_path

_BOKEH = "bokeh.min.js", "bokeh-api.min.js"
_OWN = "data", "elements", "work", "map", "reasons", "labelling", "download", "main"


def page_scripts() -> list[str]:
    library = [static_path() / "js" / name for name in _BOKEH]
    own = [files("fewlabel._report") / "js" / f"{name}.js" for name in _OWN]
    return [
        *(path.read_text(encoding="utf-8") for path in library),
        "\n".join(['"use strict";', *(path.read_text(encoding="utf-8") for path in own)]),
    ]


def policy_hash(script: str) -> str:
    """The page's security policy lets only scripts with such a hash run."""
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
