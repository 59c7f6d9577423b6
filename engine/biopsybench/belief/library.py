"""A lab's reference images, each with preset likelihoods, as Hamilton and others propose."""

import base64
import io
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import StringConstraints

from biopsybench.belief.evidence import Answer, check_answer, likeliest
from biopsybench.belief.network import Clue, Part
from biopsybench.errors import InputError

THUMBNAIL = (360, 240)
MAX_PER_CLUE = 12


class ReferenceImage(Part, frozen=True):
    clue: str
    outcomes: tuple[str, ...]
    likelihoods: tuple[float, ...]
    jpeg: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9+/=]+$")]

    def shows(self, clue: Clue) -> bool:
        """An image serves every network that has this clue with these outcomes."""
        return (self.clue, self.outcomes) == (clue.name, clue.outcomes)


class Library(Part, frozen=True):
    format: Literal[1] = 1
    images: tuple[ReferenceImage, ...] = ()

    def adding(self, clue: Clue, likelihoods: Sequence[float], content: bytes) -> "Library":
        presets = tuple(map(float, check_answer(clue, tuple(likelihoods))))
        if likeliest(clue, presets) is None:
            raise InputError(f"No outcome of {clue.title} is the likeliest. Raise the one that the image shows.")
        others = [image.likelihoods for image in self.images if image.shows(clue)]
        if presets in others:
            raise InputError(f"Another image of {clue.title} has these likelihoods. Change them, or remove that one.")
        if len(others) >= MAX_PER_CLUE:
            raise InputError(f"{clue.title} has {MAX_PER_CLUE} images, which is the most. Remove one first.")
        added = ReferenceImage(clue=clue.name, outcomes=clue.outcomes, likelihoods=presets, jpeg=_thumbnail(content))
        return Library(images=(*self.images, added))


class Choice(NamedTuple):
    """Something to click, and the answer that it gives."""

    outcome: str
    answer: Answer
    image: ReferenceImage | None = None


def choices(clue: Clue, images: Sequence[ReferenceImage]) -> list[Choice]:
    """Return each outcome in order: once for each image in which it is the likeliest, or else once as itself."""
    shown = {image.likelihoods: image for image in images if image.shows(clue)}
    found = []
    for outcome in clue.outcomes:
        pictured = [Choice(outcome, each, image) for each, image in shown.items() if likeliest(clue, each) == outcome]
        found += pictured or [Choice(outcome, outcome)]
    return found


def _thumbnail(content: bytes) -> str:
    """Keep the pixels alone, so that nothing in the file's header is stored."""
    from PIL import Image

    from biopsybench.imaging.pictures import read_picture, to_bytes

    try:
        picture = Image.fromarray(to_bytes(read_picture(content)))
    except InputError as error:
        raise InputError(f"The image cannot be used: {error}.") from None
    picture.thumbnail(THUMBNAIL)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return base64.b64encode(file.getvalue()).decode()
