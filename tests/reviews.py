"""Starts reviews for the tests, and calls their servers as the page does."""

import json
import shlex
import time
import zlib
from base64 import b64decode
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from unittest.mock import patch
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from fewlabel._cli.main import main
from fewlabel._review.api import job_of
from fewlabel._review.running import reserved, reviewing
from tables import clusters

X, CODES = clusters(120)
IDS = pd.Index([f"P{row:03}" for row in range(120)], name="patient")
TABLE = pd.DataFrame(X.round(3), IDS).add_prefix("gene")
TRUTH = pd.Series(np.array(["a", "b", "c"])[CODES], IDS)


class Client:
    def __init__(self, address, calls, said):
        self.address, self.calls, self.said = address, calls, said
        self.url = urlsplit(address)

    def request(self, method, path, body=None, **headers):
        with closing(HTTPConnection(self.url.hostname, self.url.port, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers

    def call(self, call, **request):
        status, text, _ = self.request("POST", self.url.path + call, json.dumps(request))
        assert status == 200, text
        return json.loads(text)

    def act(self, call, **request):
        return self.call(call, turn=self.call("status")["turn"], **request)

    @property
    def work(self):
        return self.calls.session.state.work

    @property
    def asked(self):
        return (self.call("status")["question"] or {}).get("id")

    def answer(self, count=1000, truth=TRUTH):
        """Return the ids that were asked about."""
        ids = []
        while len(ids) < count and (name := self.asked):
            assert "problem" not in self.act("answer", names=[str(truth[name])])
            ids.append(name)
        return ids

    def dots(self, rows):
        return self.calls.map.dots[rows].tolist()

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition(status := self.call("status")):
            assert time.monotonic() < deadline, status
            time.sleep(0.02)
        return status


@contextmanager
def _served(loop, job):
    """Nothing is written on leaving, so that is as good as a kill."""
    said = []
    with reserved(job.folder, 0) as server, reviewing(loop, job, server, said.append) as calls:
        yield Client(server.address, calls, said)


def review_of(loop, folder, show=None, images=None, image_shape=None, embedding=X[:, :2]):
    embedding = embedding if len(embedding) == len(loop.labels) else None
    return _served(loop, job_of(loop, folder, show, images, image_shape, embedding))


def review_by_command(arguments):
    with patch("fewlabel._cli.review.run_review") as run_review:
        assert main(["review", *shlex.split(arguments)]) == 0
    return _served(*run_review.call_args.args[:2])


def unpacked(packed):
    return np.frombuffer(zlib.decompress(b64decode(packed[1])), packed[0])
