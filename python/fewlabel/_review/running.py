"""Runs a review from its start to its end."""

import html
import os
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Thread

import numpy as np

from fewlabel._auto.labelling.setup import Setup
from fewlabel._auto.loop import LabellingLoop, policy_of, resumed
from fewlabel._base.types import Floats, Ints
from fewlabel._base.wording import counted
from fewlabel._report.embedding import embed, unit_square
from fewlabel._report.rendering import rendered
from fewlabel._review.answers_file import AnswersFile
from fewlabel._review.calls import Calls
from fewlabel._review.evidence import Evidence
from fewlabel._review.features import Features
from fewlabel._review.fingerprint import Fingerprint
from fewlabel._review.job import Job
from fewlabel._review.pictures import Pixels
from fewlabel._review.results import ResultFiles
from fewlabel._review.row_map import RowMap
from fewlabel._review.server import Server
from fewlabel._review.session import Session
from fewlabel._review.store import ANSWERS, LINK, Store, only_review_in
from fewlabel._review.work import Work


@contextmanager
def reserved(folder: Path, port: int) -> Iterator[Server]:
    """Take the port and the folder. Do so before any slow work."""
    with closing(Server(port)) as server, only_review_in(folder):
        yield server


@contextmanager
def reviewing(
    loop: LabellingLoop, job: Job, server: Server, say: Callable[[str], None]
) -> Iterator[Calls]:
    """Serve the page inside the block. The loop then has all that was done."""
    policy = policy_of(loop)
    setup, features = policy.setup, Features.of(policy.setup)
    pictures = Pixels.of(features, job.image_shape) if job.image_shape else job.images
    answers = AnswersFile(job.ids, job.labels, policy.progress)
    store = Store(job.folder, answers, Fingerprint.of(policy, features, job.ids, job.labels.given))
    work = store.restored(Work(policy, setup.given.hints))
    rows = np.random.default_rng(0).permutation(len(job.ids))
    places = unit_square(job.embedding.places) if job.embedding else _places(setup, rows)
    evidence = Evidence(features, job.shown, setup.given.markers, pictures)
    # A new order each time, so that a dot's number tells nothing.
    row_map = RowMap(places, np.random.default_rng().permutation(rows), job.mapped, features)
    session = Session(work, store.save, ResultFiles(job, answers, places, say))
    calls = Calls(job, session, evidence, row_map, store.notices)
    for notice in store.notices:
        say(notice)
    page = rendered("fewlabel._review", "review.html", job=job, policy=policy)
    with ExitStack() as stack:
        stack.callback(lambda: resumed(session.state.work.policy, loop))
        stack.callback(session.close)
        stack.enter_context(server.serving(page, calls.by_name()))
        stack.enter_context(_link_file(job.folder / LINK, server.address))
        yield calls


def run_review(
    loop: LabellingLoop, job: Job, server: Server, opens: bool, say: Callable[[str], None]
) -> None:
    """Return once the user presses Finish, or interrupts."""
    with reviewing(loop, job, server, say) as calls:
        if n_answers := calls.session.state.work.progress.n_answers:
            say(f"Going on after {counted(n_answers, 'answer')}.")
        say("Answer at this address, which is for you alone. To stop, press Finish or interrupt.")
        print(server.address, flush=True)
        if opens:  # A browser for the terminal would not return.
            link = (job.folder / LINK).resolve().as_uri()
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        with suppress(KeyboardInterrupt):
            calls.finished.wait()
        if calls.session.state.work.current is None:  # The results may not have been begun.
            calls.session.finish()
    is_over = calls.session.state.work.current is None
    later = "" if is_over else " Start the same review again to go on."
    say(f"Your answers are in {job.folder / ANSWERS}.{later}")


def _places(setup: Setup, rows: Ints) -> Floats:
    return embed(setup.prepared.space, rows)[np.argsort(rows)]


@contextmanager
def _link_file(path: Path, address: str) -> Iterator[None]:
    """Other users can read a browser's command line, so that names this private file instead."""
    path.unlink(missing_ok=True)
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        address = html.escape(address)
        file.write(
            f'<!DOCTYPE html><meta http-equiv="refresh" content="0;url={address}">'
            f'<title>fewlabel</title><a href="{address}">Open the review</a>\n'
        )
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
