"""What a review is told beside its loop. The command line and Python each fill it in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fewlabel._io.table.extras import Embedding
from fewlabel._report.run import NextRound
from fewlabel._review.pictures import ImageFiles


@dataclass(frozen=True)
class Job:
    folder: Path
    source: str  # The table's name.
    command: Sequence[str]
    ids: Sequence[str]
    labels: NextRound  # As the loop has them at the start.
    shown: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Beside each row.
    mapped: Mapping[str, Sequence[str]] = field(default_factory=dict)  # They can colour the map.
    embedding: Embedding | None = None
    images: ImageFiles | None = None
    image_shape: tuple[int, ...] | None = None
    excel: bool = False
    notes: Sequence[str] = ()  # On what was read.
    warnings: Sequence[str] = ()
    reworded: Callable[[str], str] = str  # Turns the library's words into the user's.
