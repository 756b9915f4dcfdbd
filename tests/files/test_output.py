import pytest

from fewlabel._files.output import csv_text, write_files


def test_text_never_becomes_a_formula():
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-1", "+", "007", -0.5]
    with pytest.warns(UserWarning, match="leading apostrophe"):
        assert csv_text(["=h"], [cells]) == "'=h\n'=1+1,'+A1,'-2+3,'@SUM(A1),-1,+,007,-0.5\n"


def test_a_failed_write_leaves_earlier_results_whole(tmp_path):
    write_files(tmp_path, {"a": "old", "b": "old"})
    with pytest.raises(UnicodeError):
        write_files(tmp_path, {"a": "new", "b": "\ud800"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}
