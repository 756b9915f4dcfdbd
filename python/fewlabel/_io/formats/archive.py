"""Opens a zip archive whose members cannot unpack to more than they declare."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fewlabel._io.errors import reported_as_damage


def open_archive(stream: BytesIO, path: Path, kind: str) -> tuple[ZipFile, int]:
    """Return the archive and its unpacked size."""
    with reported_as_damage(path, kind):
        archive = ZipFile(stream)
    members = archive.infolist()
    # zipfile unpacks the other methods in one piece, whatever size they declare.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise ValueError(f"{path} is packed by an unusual method. Save it again in the usual way.")
    return archive, sum(member.file_size for member in members)
