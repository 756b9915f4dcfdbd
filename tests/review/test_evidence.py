"""What is shown of a row or a selection."""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

import fewlabel as fl
from fewlabel._auto.loop import policy_of
from fewlabel._review.evidence import Evidence, number_text
from fewlabel._review.features import Features
from fewlabel._review.pictures import ImageFiles, Pixels, read_shape
from reviews import TABLE, X
from tables import cell_counts

COUNTS, KINDS = cell_counts()


def evidence_of(table, **keywords):
    setup = policy_of(fl.LabellingLoop(table, **keywords)).setup
    return Evidence(Features.of(setup), {}, setup.given.markers, None)


def pixels_of(picture):
    return np.asarray(Image.open(BytesIO(b64decode(picture["source"].partition(",")[2]))))


def test_a_row_has_its_own_values_and_ranks():
    table = TABLE.assign(site=["north"] * 119 + ["south"], gap=[np.nan, *X[1:, 0]])
    shown = evidence_of(table).of(np.array([119]), ["gene2"])
    (line,) = shown["pinned"]
    own = table["gene2"].iloc[119]
    assert (line["value"], line["above"]) == (f"{own:.4g}", np.mean(table["gene2"] < own))
    assert (sum(line["own"]), sum(line["others"])) == (1, 120)
    first = {line["name"]: line["value"] for line in shown["unusual"][:2]}
    assert first == {"site: north": "no", "site: south": "yes"}
    first_row = evidence_of(table).of(np.array([0]), ["gap"])
    assert first_row["pinned"] == [{"name": "gap", "value": "missing"}]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_cells_show_their_counts_and_are_marked_by_their_types_genes(form):
    evidence = evidence_of(form(COUNTS), markers={"B": ["12", "3-"], "T": ["0"]})
    shown = evidence.of(np.array([5]), [])
    lists = {name: [(one["value"], one["sign"]) for one in own] for name, own in shown["markers"]}
    counts = COUNTS[5].astype(str)
    assert lists == {"B": [(counts[3], -1), (counts[12], 1)], "T": [(counts[0], 1)]}

    def share_of_markers(rows, kind):
        lines = evidence.of(rows, [])["unusual"][:5]
        return np.mean([int(line["name"]) // 10 == kind for line in lines])

    assert share_of_markers(np.flatnonzero(KINDS == 2), 2) == 1
    assert np.mean([share_of_markers(np.array([row]), KINDS[row]) for row in range(30)]) > 0.3


def test_a_spectrum_is_a_curve():
    random = np.random.default_rng(0)
    waves = np.cos(np.pi * np.arange(6)[:, None] * np.linspace(0, 1, 200))
    table = pd.DataFrame(3 + random.normal(size=(60, 6)) @ waves, columns=range(900, 1100))
    table.iloc[4, 7] = np.nan
    shown = evidence_of(table.rename(columns=str)).of(np.array([4]), [])
    curve = shown["curve"]
    assert curve["ends"] == ["900", "1099"]
    assert curve["own"] == [None if np.isnan(value) else value for value in table.iloc[4]]
    assert curve["high"][0] == pytest.approx(table[900].quantile(0.95))
    places = sorted(int(line["name"]) for line in shown["unusual"])
    assert np.diff(places).min() > 3
    assert evidence_of(TABLE).of(np.array([4]), [])["curve"] is None


def test_features_are_pixels_row_by_row():
    features = evidence_of(X).features
    picture = pixels_of(Pixels.of(features, read_shape("2 X 3")).picture(7, 640))
    assert np.array_equal(picture, (255 * (X[7] - X.min()) / np.ptp(X)).round().reshape(2, 3))
    assert pixels_of(Pixels.of(features, read_shape((1, 2, 3))).picture(7, 640)).shape == (1, 2, 3)
    with pytest.raises(ValueError, match="has 64 values, and the table has 6 numeric features"):
        Pixels.of(features, (8, 8))
    with pytest.raises(ValueError, match="no shape of an image"):
        read_shape("64")


def test_image_files_are_found_scaled_and_shrunk(tmp_path):
    Image.fromarray(np.array([[0, 1000, 4000]], dtype=np.uint16)).save(tmp_path / "deep.tif")
    Image.new("RGB", (900, 300), "red").save(tmp_path / "wide.jpg")
    with pytest.warns(UserWarning, match=r"1 image cannot be found: .*lost\.png"):
        files = ImageFiles.of(["deep.tif", "wide.jpg", "lost.png", ""], tmp_path)
    assert pixels_of(files.picture(0, 90))[0, :, 0].tolist() == [0, 64, 255]
    assert pixels_of(files.picture(1, 90)).shape[:2] == (30, 90)
    assert files.picture(2, 90) == files.picture(3, 90) == {"problem": "Its image is missing."}
    with pytest.raises(ValueError, match="None of the images exists"):
        ImageFiles.of(["lost.png", ""], tmp_path)


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (12345.6, 4, "12,346"),
        (99.7, 2, "100"),
        (-0.0, 4, "0"),
        (3e12, 4, "3e+12"),
        (0.123, 2, "0.12"),
    ],
)
def test_numbers_are_short(value, digits, text):
    assert number_text(value, digits) == text


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"show": ["age"]}, "takes the columns themselves"),
        ({"show": TABLE[::-1]}, "names other rows"),
        ({"show": {"age": [1, 2]}}, "a value for each of the 120 rows"),
        ({"images": "file"}, "a value for each of the 120 rows"),
        ({"embedding": X[:, 0]}, "two numbers for each"),
        ({"port": 70000}, "from 0 to 65535"),
    ],
)
def test_evidence_that_does_not_fit_the_rows_is_refused(tmp_path, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        fl.review(fl.LabellingLoop(TABLE), tmp_path, **keywords)
