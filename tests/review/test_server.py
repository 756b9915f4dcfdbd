"""Nobody else gets in."""

import socket
import stat

import pytest
from PIL import Image

import fewlabel as fl
from fewlabel._review.server import Server
from reviews import TABLE, review_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("review")


@pytest.fixture(scope="module")
def client(folder):
    (folder / "secret.png").write_text("a secret")
    Image.new("L", (3, 2)).save(folder / "named.png")
    images = [folder / "secret.png", *[folder / "named.png"] * 119]
    with review_of(fl.LabellingLoop(TABLE), folder, images=images) as client:
        yield client


def is_refused(client, path, **headers):
    replies = (
        client.request("GET", path, **headers),
        client.request("POST", f"{path}answer", '{"turn": 0, "names": ["a"]}', **headers),
    )
    assert client.work.progress.n_answers == 0
    return all(status == 403 and client.url.path not in text for status, text, _ in replies)


def test_it_listens_on_loopback_alone_and_each_start_has_its_own_token():
    first, second = Server(0), Server(0)
    try:
        assert first._socket.getsockname()[0] == "127.0.0.1"
        assert first._socket.family == socket.AF_INET
        tokens = {one.address.split("/")[3] for one in (first, second)}
        assert [len(token) for token in tokens] == [32, 32]
        with pytest.raises(ValueError, match="cannot be used: Address already in use"):
            Server(first._socket.getsockname()[1])
    finally:
        first.close()
        second.close()


def test_the_token_is_needed(client):
    own = client.url.path
    assert client.request("GET", own)[0] == 200
    for path in "/", "//", own[:-2] + "/", own[:-1] + "x/", own.swapcase(), f"/x{own}", "/%C3%A9/":
        assert is_refused(client, path)


def test_another_host_or_origin_is_refused(client):
    own, port = client.url.path, client.url.port
    for host in f"example.test:{port}", f"127.0.0.1.example.test:{port}", "localhost.example.test":
        assert is_refused(client, own, Host=host)
        assert is_refused(client, own, Host=host, Origin=f"http://{host}")
    for origin in "http://example.test", "null", f"http://127.0.0.1:{port + 1}", "":
        assert is_refused(client, own, Origin=origin)
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.request("POST", f"{own}status", "{}", **tunnel)[0] == 200


def test_no_file_is_served_but_the_named_images(client, folder):
    for name in (
        "answers.csv",
        "proof/state.npz",
        "named.png",
        "../answers.csv",
        str(folder / "named.png"),
    ):
        for method in "GET", "POST":
            assert client.request(method, client.url.path + name, "{}")[0] == 404
    shown = []
    for rows in [0], [1]:
        shown += client.calls.evidence.of(rows, [])["pictures"]
    assert shown[0] == {"problem": "secret.png is no PNG, JPEG, TIFF, GIF, BMP or WebP image."}
    assert shown[1]["source"].startswith("data:image/png;base64,")


def test_the_page_cannot_be_framed_or_cached_and_its_link_is_private(client, folder):
    _, page, headers = client.request("GET", client.url.path)
    assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == ("no-store", "nosniff")
    assert "Access-Control-Allow-Origin" not in headers
    assert "default-src 'none'" in page
    link = folder / "open-review.html"
    assert stat.S_IMODE(link.stat().st_mode) == 0o600
    assert client.address in link.read_text()


@pytest.mark.parametrize(
    ("call", "body", "cause"),
    [
        ("answer", "{", "Invalid JSON"),
        ("answer", '{"turn": 0, "names": "a"}', "valid array"),
        ("answer", '{"turn": 0, "names": ["unknown"]}', "reads as a blank"),
        ("answer", '{"turn": 0, "names": [" "]}', "reads as a blank"),
        ("answer", '{"turn": 0, "names": ["a|b"]}', "parts candidates"),
        ("answer", '{"turn": 0, "names": ["B cell", "b cells"]}', "only in how it is typed"),
        ("answer", '{"turn": 7, "names": ["a"]}', "out of date"),
        ("hint", '{"turn": 0, "names": ["a"], "dots": [120]}', "Select some dots"),
        ("hint", '{"turn": 0, "dots": [1]}', "needs a class"),
        ("correct", '{"turn": 0, "dots": [1]}', "no answer to change"),
        ("undo", '{"turn": 0}', "nothing to undo"),
        ("pin", '{"name": "gene"}', "Some that hold it are 'gene0'"),
        ("find", '{"name": "P"}', "No row has the id"),
    ],
)
def test_a_bad_request_is_named_and_changes_nothing(client, call, body, cause):
    assert cause in client.request("POST", client.url.path + call, body)[1]
    assert client.call("status")["turn"] == 0
