from pathlib import Path

import pytest

from fewlabel._io.output import csv_text, write_files


def test_text_never_becomes_a_formula():
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-1", "+", "007", -0.5]
    with pytest.warns(UserWarning, match="leading apostrophe"):
        assert csv_text(["=h"], [cells]) == "'=h\n'=1+1,'+A1,'-2+3,'@SUM(A1),-1,+,007,-0.5\n"


def test_a_failed_write_leaves_earlier_results_whole(tmp_path):
    write_files(tmp_path, {"a": "old", "b": "old"})
    with pytest.raises(UnicodeError):
        write_files(tmp_path, {"a": "new", "b": "\ud800"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}


def test_a_locked_file_undoes_the_renames_before_it(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": "old", "c": "old"})
    replace = Path.replace

    def refuse_c(path, target):
        if target.name == "c":
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refuse_c)
    with pytest.raises(PermissionError) as caught:
        write_files(tmp_path, dict.fromkeys("abc", "new"))
    assert caught.value.filename == str(tmp_path / "c")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "c": "old"}


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    write_files(tmp_path, {"a": "new"})
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
