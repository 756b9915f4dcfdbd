import gzip
from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder, and save text or bytes there, packed if the name ends in .gz."""
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        content = content.encode() if isinstance(content, str) else content
        Path(name).write_bytes(gzip.compress(content, 1) if name.endswith(".gz") else content)
        return name

    return save
