"""The version of stored state. This loads with the package, so it imports nothing heavy."""

from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 4  # Of saved files and of pickles.

State = dict[str, Any]
# Each takes a class, its pickled state and that state's version, and returns today's state. Pickle
# calls the estimator itself, which must not import the layer that knows old states, so that
# layer puts them here.
PICKLE_MIGRATIONS: list[Callable[[type, State, int], State]] = []
