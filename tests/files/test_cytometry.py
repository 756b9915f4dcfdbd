import flowio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fewlabel import read_table

EVENTS = np.array([[100.0, 5, 20, 1], [200, 50, 8, 2], [300, 6, 90, 3]])
CHANNELS, MARKERS = ["FSC-A", "FL1-A", "FL2-A", "Time"], ["", "CD3", "CD19", ""]
pytestmark = [pytest.mark.usefixtures("write"), pytest.mark.filterwarnings("ignore:1 of the feat")]


def save(events=EVENTS, **keywords):
    with open("t.fcs", "wb") as file:
        flowio.create_fcs(file, events.ravel().tolist(), CHANNELS, MARKERS, keywords)


def test_channels_are_named_by_their_markers_and_events_by_their_numbers(write):
    save()
    with pytest.warns(UserWarning, match="left out: 'Time'"):
        table = read_table("t.fcs", labels=write("y.csv", "event,dx\n3,B\n2,T\n"))
    assert (list(table.X), table.given) == (["FSC-A", "CD3", "CD19"], ["", "T", "B"])
    assert_array_equal(table.X, EVENTS[:, :3])
    assert_array_equal(read_table("t.fcs", features=["FL2-A", "FL1-A"]).X, EVENTS[:, [2, 1]])


@pytest.mark.parametrize("channels", ["FL1-A,FL2-A", "2,3"])
def test_spillover_is_taken_out(channels):
    measured = EVENTS.copy()
    measured[:, 1:3] = EVENTS[:, 1:3] @ [[1, 0.25], [0.125, 1]]
    save(measured, spillover=f"2,{channels},1,0.25,0.125,1")
    with pytest.warns(UserWarning, match="compensated"):
        assert_allclose(read_table("t.fcs").X, EVENTS[:, :3])


def test_a_cut_file_is_refused(write, tmp_path):
    save()
    with pytest.raises(ValueError, match="cut short"):
        read_table(write("t.fcs", (tmp_path / "t.fcs").read_bytes()[:-9]))
