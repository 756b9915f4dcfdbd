"""Real processes that meet in one folder, or are stopped while they write."""

import signal
import subprocess
import sys

import pytest

from fewlabel._io.output import UNFINISHED, write_files

# The command line, with a command that only writes. It waits for a line before it renames "b".
WRITER = """
import pathlib, resource, signal, sys, types
from fewlabel._cli.main import main
from fewlabel._io.output import write_files

folder, text, most_bytes = sys.argv[1:]
replace = pathlib.Path.replace

def pausing(path, target):
    if target.name == "b":
        print("halfway", flush=True)
        sys.stdin.readline()
    return replace(path, target)

def run(options):
    print("starting", flush=True)
    write_files(options.out, {"a": text, "b": text * 1000})

pathlib.Path.replace = pausing
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(most_bytes),) * 2)
sys.modules["fewlabel._cli.label"] = types.SimpleNamespace(run=run)
sys.exit(main(["label", "table.csv", "--out", folder]))
"""
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)


def start(folder, text, most_bytes=10**6):
    command = [sys.executable, "-B", "-c", WRITER, str(folder), text, str(most_bytes)]
    process = subprocess.Popen(command, text=True, **PIPES)
    assert process.stdout.readline() == "starting\n"
    return process


def held(folder):
    return {path.name: path.is_file() and path.read_text()[:3] for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, {"a": "old", "b": "old"})
    return tmp_path


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stop_between_the_renames_restores_the_earlier_run(folder, stop):
    with start(folder, "new") as process:
        assert process.stdout.readline() == "halfway\n"
        process.send_signal(stop)
        assert process.wait() == 128 + stop
    assert held(folder) == {"a": "old", "b": "old"}


def test_a_killed_run_leaves_a_notice_until_the_next_one(folder):
    with start(folder, "new") as process:
        assert process.stdout.readline() == "halfway\n"
        process.kill()
    assert "different runs" in (folder / UNFINISHED).read_text()
    assert [path.stat().st_size for path in folder.glob(".*")] == [0]

    write_files(folder, {"c": "one"})
    with start(folder, "new", most_bytes=1000) as process:
        assert process.wait() == 2
    assert held(folder) == {"a": "new", "b": "old", "c": "one", UNFINISHED: "few"}
    write_files(folder, {"a": "end", "b": "end"})
    assert held(folder) == {"a": "end", "b": "end", "c": "one"}


def test_a_full_disk_leaves_the_earlier_run(folder):
    with start(folder, "new", most_bytes=1000) as process:
        assert process.wait() == 2
        assert str(folder / "b") in process.stderr.read()
    assert held(folder) == {"a": "old", "b": "old"}


def test_two_runs_take_turns(folder):
    with start(folder, "one") as first:
        assert first.stdout.readline() == "halfway\n"
        with start(folder, "two") as second:
            second.stdin.close()
            with pytest.raises(subprocess.TimeoutExpired):
                second.wait(0.3)
            first.stdin.close()
            assert first.wait() == second.wait() == 0
    assert held(folder) == {"a": "two", "b": "two"}


def test_a_file_system_without_locks_is_written_to(folder, monkeypatch):
    def refuse(*_):
        raise OSError(38, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", refuse)
    write_files(folder, {"a": "new", "b": "new"})
    assert held(folder) == {"a": "new", "b": "new"}
