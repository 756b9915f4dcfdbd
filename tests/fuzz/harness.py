"""What the three fuzzers share. pytest does not collect them.

With ``pip install atheris``, from a scratch folder, since findings are written there::

    python path/to/tests/fuzz/fuzz_tables.py -max_total_time=240

The options are libFuzzer's. Name a ``finding-*`` or ``crash-*`` file to run it again.
"""

import dis
import resource
import sys
import traceback
import warnings
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path

import atheris

_MEMORY = 2 << 30


@contextmanager
def refusal_allowed():
    """Pass over a ValueError that fewlabel itself raised. Any other names no cause."""
    try:
        yield
    except ValueError as error:
        last = error.__traceback__
        while last.tb_next:
            last = last.tb_next
        frame = last.tb_frame
        is_raised = dis.opname[frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        if not (is_raised and frame.f_globals["__name__"].startswith("fewlabel")):
            raise


def run(check):
    """Fuzz ``check``, and go on after a failure, so that one run shows every kind."""
    seen = set()

    def check_and_record(data):
        try:
            check(data)
        except Exception as error:
            places = traceback.extract_tb(error.__traceback__)
            ours = [place for place in places if "fewlabel" in Path(place.filename).parts]
            place = (ours or places)[-1]
            if (kind := (type(error), place.filename, place.lineno)) not in seen:
                seen.add(kind)
                path = Path(f"finding-{sha1(data).hexdigest()[:10]}")
                path.write_bytes(data)
                print(f"\n{path}\n{traceback.format_exc(limit=-4)}", file=sys.stderr)

    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", UserWarning)
    defaults = ["-timeout=10", "-print_final_stats=1", "-len_control=0", "-max_len=400"]
    atheris.Setup([sys.argv[0], *defaults, *sys.argv[1:]], check_and_record)
    atheris.Fuzz()
