"""Text tables as R, GEO and the tools that count reads write them."""

import pytest

from fewlabel import read_table
from files.writers import COUNTS, NOTES, series_matrix

R = '"dx" "age at visit"\n"p 1" "ALL \\"B\\"" 4.5\n"p2" NA NA\n"p3" "AML" 61\n'
COUNTED = (
    '# Program:featureCounts v2.0.6; Command:"featureCounts" "-a" "genes.gtf" "-o" "counts.txt"\n'
    "Geneid\tChr\tStart\tEnd\tStrand\tLength\tbam/A1.sorted.bam\tbam/B1.sorted.bam\n"
    "g1\t1;1\t11869;12613\t12227;12721\t+;+\t1735\t0\t5\n"
    "g2\t1\t14404\t29570\t-\t1351\t7\t2\n"
)


@pytest.mark.parametrize(
    "text",
    [
        R,
        R.replace("4.5", "4,5"),
        R.replace("\n", " \r\n").replace("NA", ""),
        '"dx"\t"age at visit"\n"p 1"\t"ALL ""B"""\t4.5\n"p2"\t\t\n"p3"\t"AML"\t61\n',
        '"dx","age at visit"\n"p 1","ALL ""B""",4.5\n"p2",NA,NA\n"p3","AML",61\n',
    ],
)
def test_write_table(write, text):
    table = read_table(write("t.txt", text), "dx")
    assert (table.ids, table.y.tolist()) == (["p 1", "p2", "p3"], [{'ALL "B"'}, None, {"AML"}])
    assert table.X["age at visit"].dropna().tolist() == [4.5, 61]


@pytest.mark.parametrize("mark", " \t,")
def test_a_short_header_without_quotes_is_read_with_a_warning(write, mark):
    path = write("t.txt", "s1 s2\ng1 1 2\ng2 3 4\n".replace(" ", mark))
    with pytest.warns(UserWarning, match="one cell short, as R writes it.* 'g1'"):
        table = read_table(path, features_in_rows=True)
    assert (table.ids, table.X.to_dict("list")) == (["s1", "s2"], {"g1": [1, 2], "g2": [3, 4]})


@pytest.mark.parametrize(
    "text", ["a,b,\n1,2,5\n3,4,6\n", "a,b\n1,2,\n3,4,note\n", "a,b\n1,2,5\n1,4,6\n"]
)
def test_a_nameless_last_column_shifts_no_names(write, text):
    with pytest.raises(ValueError, match="has 3 cells, but line 1 has 2"):
        read_table(write("t.csv", text))


def test_spaces_part_cells_beside_candidates(write):
    table = read_table(write("t.txt", "dx   x\na|b  1.5\nb|c   20\n"), "dx")
    assert (table.given, table.X["x"].tolist()) == (["a|b", "b|c"], [1.5, 20])


def test_feature_counts_with_a_sample_sheet(write):
    sheet = write("y.csv", "lane,sample,dx,patient\n1,B1,b,q\n2,A1,a,p\n")
    options = {"labels": sheet, "batch": "lane", "group": "patient", "features_in_rows": True}
    with pytest.warns(UserWarning, match="left out: 'Chr', 'Start', 'End', 'Strand', 'Length'"):
        table = read_table(write("t.txt", COUNTED), **options)
    assert table.X.to_dict("list") == {"g1": [0, 5], "g2": [7, 2]}
    assert (table.given, table.batch, table.groups) == (["a", "b"], ["2", "1"], ["p", "q"])


@pytest.mark.parametrize(
    ("header", "cells", "notes"),
    [
        ("id,Start,End,Length,{}", "{},5,9,4,{}", "'Start', 'End', 'Length'"),
        ("gene_id,gene_name,{}", "{},TP53,{}", "'gene_name'"),
        ("id,Entrez_Gene_Id,effective_length,{}", "{},7157,2.5,{}", "'Entrez_Gene_Id', 'eff"),
        ("#OTU ID,{},taxonomy", "{},{},k__Bacteria; p__Firmicutes", "'taxonomy'"),
        ("row ID,row m/z,row retention time,{}", "{},181.07,2.4,{}", "'row m/z', 'row ret"),
        ("id,chr,Peptides,Fasta header,{}", "{},1,12,kinase,{}", "'chr', 'Peptides', 'Fasta"),
        (",Geneid,width,{}", "1,{},400,{}", "'width'"),
    ],
)
def test_columns_that_describe_features_are_left_out(write, header, cells, notes):
    lines = header.format("s1,s2"), cells.format("g1", "1,2"), cells.format("g2", "3,4")
    with pytest.warns(UserWarning, match=f"no samples, and are left out: {notes}"):
        table = read_table(write("t.csv", "\n".join(lines)), features_in_rows=True)
    assert (table.ids, table.X.to_dict("list")) == (["s1", "s2"], {"g1": [1, 2], "g2": [3, 4]})


def test_a_sample_stays_if_it_has_a_label_or_holds_categories(write):
    text = "id,Start,End,mid\ndx,a,b,\nsnp1,AA,AB,AA\nsnp2,BB,AB,AB\nage,4,5,6\n"
    assert read_table(write("t.csv", text), "dx", features_in_rows=True).given == ["a", "b", ""]


def test_a_sample_stays_if_the_sheet_labels_it(write):
    path, sheet = write("t.csv", "id,Length,RT,GC\ng,9,1,2\n"), write("y.csv", "RT,a\nGC,b\n")
    with pytest.warns(UserWarning, match=r"left out: 'Length'\."):
        assert read_table(path, labels=sheet, features_in_rows=True).given == ["a", "b"]


def test_an_odd_column_beside_the_samples_gets_a_warning(write):
    with pytest.warns(UserWarning, match="'Kozak' is not named like the others"):
        read_table(write("t.csv", "id,Kozak,s1,s2,s3,s4\ng,9,1,2,3,4\n"), features_in_rows=True)


def test_a_last_row_of_sums_gets_a_warning(write):
    with pytest.warns(UserWarning, match="'Total' is used as a feature"):
        read_table(write("t.csv", "id,s1,s2\ng,1,2\nh,3,4\nTotal,4,6\n"), features_in_rows=True)


@pytest.mark.parametrize("target", ["DX", "dx:ch1"])
@pytest.mark.parametrize("title", ["title", "!Sample_title"])
def test_notes_of_a_series_matrix_are_named_in_several_ways(write, target, title):
    table = read_table(write("t.txt", series_matrix()), target, id_column=title, drop=["001"])
    assert (table.ids[:2], table.given[:2]) == (["biopsy 0", "biopsy 2"], ["ALL", ""])


def test_a_series_without_values_serves_as_the_sample_sheet(write):
    notes, _, _ = series_matrix().partition('"G0"')
    sheet = write("series.txt", notes + "!series_matrix_table_end\n")
    with pytest.raises(ValueError, match=r"no values.* pass this file to `labels`"):
        read_table(sheet, "dx")
    rows = "".join(f"biopsy {row},{count}\n" for row, count in enumerate(COUNTS[:, 0]))
    table = read_table(write("t.csv", ",g\n" + rows), "dx", labels=sheet, group="patient")
    assert (table.given[:3], table.groups) == (["ALL", "AML", ""], list(NOTES["patient"]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (series_matrix()[:300], "cut short: it has no line !series_matrix_table_begin"),
        (series_matrix()[:-25], "cut short: it has no line !series_matrix_table_end"),
        (series_matrix().replace('\t"biopsy 3"', ""), "Line 3 .* 23 samples, but .* 24"),
    ],
    ids=["notes", "values", "title"],
)
def test_a_damaged_series_matrix_is_refused(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.txt", text), "dx")
