"""Draw the tutorial's pictures again, by running its Python examples."""

import doctest
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib

IMAGES = Path(__file__).resolve().parent


def main() -> None:
    matplotlib.use("agg")
    text = (IMAGES.parent / "tutorial.md").read_text(encoding="utf-8")
    with TemporaryDirectory() as folder, chdir(folder):
        exec(doctest.script_from_examples(text), {})
        for picture in sorted(Path().glob("tutorial-*.png")):
            print(shutil.copy(picture, IMAGES))


if __name__ == "__main__":
    main()
