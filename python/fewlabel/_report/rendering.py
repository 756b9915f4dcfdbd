"""What the report and the review share: templates, scripts, and the packing of arrays for them."""

import zlib
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray

from fewlabel._auto.trust.assessment import percent
from fewlabel._base.wording import counted, shortened
from fewlabel._report.palette import class_color, heat_color


def rendered(package: str, template: str, **values: Any) -> str:
    """Fill a package's template. The page holds its script, and may run no other."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("fewlabel._report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(
        class_color=class_color,
        counted=counted,
        heat_color=heat_color,
        percent=percent,
        shortened=lambda name, width=60: shortened(name, width),
        thousands="{:,}".format,
    )
    script = script_of(package)
    script_hash = f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    page = templates.get_template(template).render(script=script, script_hash=script_hash, **values)
    return page.encode(errors="replace").decode()  # A file's name need not be valid Unicode.


def script_of(package: str) -> str:
    """Join the common scripts and the package's own. Nothing runs until the page has loaded."""
    folders = files("fewlabel._report") / "js" / "common", files(package) / "js"
    paths = [path for folder in folders for path in sorted(folder.iterdir(), key=str)]
    texts = [path.read_text(encoding="utf-8") for path in paths if path.name.endswith(".js")]
    return "\n".join(['"use strict";', *texts])


def packed(content: bytes) -> str:
    return b64encode(zlib.compress(content, 4)).decode()


def packed_array(values: NDArray[Any]) -> list[str]:
    return [values.dtype.name, packed(values.astype(values.dtype.newbyteorder("<")).tobytes())]
