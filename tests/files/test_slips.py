"""Files that can be read, but that probably do not mean what they say."""

import pytest

from fewlabel import read_table


def labelled(*labels):
    return "dx,x\n" + "".join(f"{label},{row % 3}.5\n" for row, label in enumerate(labels))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (labelled(-1, -1, 0, 1, ""), "2 labels of '-1' are taken as blank"),
        (labelled("NA", "NA", "EU", "AS", ""), "2 labels of 'NA' are taken as blank"),
        (labelled(*["ALL", "AML"] * 5, "ALLL"), "named only once: 'ALLL'"),
        (labelled(*"abcdefghij"), "not the ids"),
        (labelled("ALL", "AML", "ALL OR AML"), "`separator=' OR '`"),
        (",dx,x\np,a,1\nq,b,2\nMean,,1.5\nSD,,0.7\n", "Line 4 looks like totals"),
        ("dx,x,MRN\na,1,4711\nb,2,1234\n", "'MRN' looks like an id"),
    ],
)
def test_a_likely_slip_gets_a_warning(write, text, warning):
    with pytest.warns(UserWarning, match=warning):
        read_table(write("t.csv", text), "dx")


def test_a_separating_word_cuts_no_class(write):
    path = write("t.csv", labelled("normal", "colorectal", "normal or sore"))
    y = read_table(path, "dx", separator="or").y
    assert y.tolist() == [{"normal"}, {"colorectal"}, {"normal", "sore"}]


def test_a_table_on_its_side_gets_the_option(write):
    text = "id,p,q,r,s,t,u,v,w,x\ndx,a,b,a,b,a,b,a,b,\ng,1,2,3,4,5,6,7,8,9\n"
    with pytest.raises(ValueError, match="`features_in_rows=True`"):
        read_table(write("t.csv", text), "dx")
