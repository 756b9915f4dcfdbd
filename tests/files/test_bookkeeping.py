"""A tool's own rows and columns are left out, and named."""

import numpy as np
import pandas as pd
import pytest

from fewlabel import read_table
from files.writers import COUNTS, GENES, NOTES, annotated

SAMPLES = ["S1", "S2", "S3"]


def by_feature(names, corner="gene"):
    return f"{corner},s1,s2\n" + "".join(f"{name},{at},7\n" for at, name in enumerate(names))


@pytest.mark.parametrize(
    ("kept", "tallies"),
    [
        (["TP53", "ambiguous"], ["__no_feature", "__ambiguous", "__alignment_not_unique"]),
        (["TP53"], ["no_feature", "ambiguous", "too_low_aQual"]),
        (["N_1"], ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]),
        (
            ["PWY-1", "PWY-2"],
            ["PWY-2|unclassified", "UNMAPPED", "UNINTEGRATED", "PWY-1|g__Blautia.s__Blautia_obeum"],
        ),
        (["k__B|p__F|s__x", "k__B|p__G"], ["UNCLASSIFIED", "k__B", "k__B|p__F"]),
        (["P1", "CONA", "A1BG|1", "A1BG"], ["REV__P1", "CON__P02768", "contam_sp|P00761"]),
        (["FSC-A", "width"], ["Time"]),
        (["Nd142Di"], ["Time", "Event_length", "Width"]),
    ],
)
def test_tallies_among_the_features(write, kept, tallies):
    path = write("t.csv", by_feature([*kept, *tallies]))
    with pytest.warns(UserWarning, match="tallies") as said:
        assert list(read_table(path, features_in_rows=True).X) == kept
    assert all(repr(name) in str(said[0].message) for name in tallies)
    # A model that was fitted on one still gets it.
    assert list(read_table(path, features_in_rows=True, features=tallies).X) == tallies


def test_ordinary_words_are_features_without_a_sign_of_the_tool(write):
    names = ["time", "unknown", "label", "width", "ambiguous"]
    assert list(read_table(write("t.csv", ",".join(names) + "\n1,2,3,4,5\n")).X) == names


def test_tallies_go_in_any_format(write):
    annotated(COUNTS, NOTES, [*GENES[1:], "__no_feature"]).write_h5ad("t.h5ad")
    with pytest.warns(UserWarning, match="'__no_feature'"):
        assert list(read_table("t.h5ad").X) == GENES[1:]
    path = write("t.shared", "label\tGroup\tnumOtus\tOtu1\n0.03\ta\t1\t5\n0.03\tb\t1\t6\n")
    with pytest.warns(UserWarning, match="'label', 'numOtus'"):
        assert list(read_table(path, id_column="Group").X) == ["Otu1"]


def with_measures(write, *forms, **more):
    columns = {"Protein IDs": ["P1", "P2"], "Score": [3.5, 9], **more}
    for rank, form in enumerate(forms, 1):
        columns |= {form.format(name): [rank, 10 + at] for at, name in enumerate(SAMPLES)}
    columns |= {"id": [0, 1], "Peptide IDs": ["4", "5;6"]}
    return write("t.txt", pd.DataFrame(columns).to_csv(sep="\t", index=False))


@pytest.mark.parametrize(
    "forms",
    [
        ["Peptides {}", "LFQ intensity {}", "Intensity {}", "iBAQ {}", "MS/MS count {}"],
        ["Intensity.{}", "LFQ.intensity.{}"],
        ["Sequence coverage {} [%]", "Intensity {}"],
        ["Reporter intensity {}", "Reporter intensity corrected {}"],
        ["{} Spectral Count", "{} MaxLFQ Intensity", "{} Intensity"],
        ["Abundance: {}", "Abundances (Normalized): {}"],
        ["{}_frac", "{}_num"],
        ["{}_fpkm", "{}_count"],
        ["cov.{}", "FPKM.{}"],
        ["{}.Detection Pval", "{}"],
    ],
)
def test_one_measure_of_each_sample_is_read(write, forms):
    sheet = write("y.csv", "id,dx\nS3,b\nS1,a\n")
    with pytest.warns(UserWarning, match="no samples.* The samples are those like"):
        table = read_table(with_measures(write, *forms), labels=sheet, features_in_rows=True)
    assert (table.ids, table.given) == ([forms[1].format(s) for s in SAMPLES], ["a", "", "b"])
    assert table.X.to_dict("list") == {"P1": [2, 2, 2], "P2": [10, 11, 12]}


def test_the_sheet_chooses_the_measure(write):
    path = with_measures(write, "iBAQ {}", "LFQ intensity {}")
    sheet = write("y.csv", "iBAQ S1,a\niBAQ S2,b\n")
    with pytest.warns(UserWarning, match="for a prediction, would be read by 'LFQ|those like"):
        assert read_table(path, labels=sheet, features_in_rows=True).X["P1"].tolist() == [1, 1, 1]


def test_a_sample_may_be_named_like_a_measure(write):
    path = write("t.csv", "gene,Intensity_low,Intensity_high,Rest_low,Rest_high\ng,1,2,3,4\n")
    assert len(read_table(path, features_in_rows=True).X) == 4


@pytest.mark.filterwarnings("ignore:These columns")
@pytest.mark.parametrize("flag", ["Reverse", "Potential contaminant", "Only identified by site"])
def test_proteins_that_are_flagged(write, flag):
    path = with_measures(write, "LFQ intensity {}", **{flag: ["+", np.nan]})
    with pytest.warns(UserWarning, match="left out: 'P1'"):
        assert list(read_table(path, features_in_rows=True).X) == ["P2"]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Length,EffectiveLength,TPM,NumReads\nt1,900,750.5,1.5,30\n",
        "target_id,length,eff_length,est_counts,tpm\nt1,900,750.5,30,1.5\n",
        "gene_id,gene_name,gene_type,unstranded,stranded_first,tpm_unstranded\ng,A,coding,3,1,0.5\n",
    ],
)
def test_the_measures_of_one_sample_are_no_samples(write, text):
    with pytest.raises(ValueError, match="the measures of one sample, join"):
        read_table(write("t.csv", text), features_in_rows=True)
