"""A case as one JSON file. docs/dermatologists.md describes the format."""

import base64
import hashlib
import io
import json
from datetime import date
from typing import Any

import numpy as np
from PIL import Image

from dermapp import images, store
from dermapp.cases import Case
from dermapp.errors import DermappError, UnreadableImage
from dermapp.images import Picture, Pixels

FORMAT, VERSION, SUFFIX = "dermapp case", 1, ".dermapp"
MAX_BYTES = 8 * 2**20


def _packed(pixels: Pixels) -> str:
    return base64.b64encode(images.to_png(pixels)).decode()


def _unpacked(text: str, mode: str) -> Pixels:
    with Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as image:
        if max(image.size) > images.WORKING_SIDE:
            raise ValueError("larger than any saved image")
        return np.array(image.convert(mode))


def dumps(case: Case) -> bytes:
    """The working image's pixels and the clinician's additions. No tag of the original file is kept."""
    picture = case.picture
    content = {
        "format": FORMAT,
        "version": VERSION,
        "saved": date.today().isoformat(),
        "model_version": store.model_version(),
        "name": picture.name,
        "patient": case.patient,
        "notes": case.notes,
        "entries": dict(case.entries),
        "size": picture.size,
        "file_mm_per_pixel": picture.mm_per_pixel,
        "mm_per_pixel": case.mm_per_pixel,
        "image_notes": picture.notes,
        "few_colours": picture.few_colours,
        "outline": None if case.outline is None else _packed(case.outline),
        "image": _packed(picture.pixels),
    }
    return json.dumps(content, indent=1).encode() + b"\n"


def _read(content: dict[str, Any], digest: str) -> tuple[Case, str]:
    if content["version"] > VERSION:
        raise UnreadableImage(f"The case has format version {content['version']}: upgrade dermapp to open it.")
    width, height = map(int, content["size"])
    file_scale, scale = (content[key] and float(content[key]) for key in ("file_mm_per_pixel", "mm_per_pixel"))
    if min(width, height) < 1 or not 0 < (file_scale or 1) < np.inf:
        raise ValueError("no such size")
    notes, pixels = tuple(map(str, content["image_notes"])), _unpacked(content["image"], "RGB")
    few_colours = bool(content["few_colours"]) if "few_colours" in content else images.has_few_colours(pixels)
    picture = Picture(str(content["name"]), pixels, (width, height), digest, notes, file_scale, few_colours)
    outline = None if content["outline"] is None else _unpacked(content["outline"], "L") > 127
    case = Case(picture, outline, scale, dict(content["entries"]), str(content["patient"]), str(content["notes"]))
    other = "" if content["model_version"] == store.model_version() else ", under other models: results may differ"
    return case, f"Case saved on {content['saved']}{other}"


def open_file(data: bytes, name: str) -> tuple[Case, str]:
    """A saved case or a new one from an image, whatever the extension, and a line on when it was saved."""
    if f'"{FORMAT}"'.encode() not in data[:100]:
        return Case.of(data, name), ""
    if len(data) > MAX_BYTES:
        raise UnreadableImage(f"The case file is larger than the limit of {MAX_BYTES // 2**20} MB.")
    try:
        return _read(json.loads(data), hashlib.sha256(data).hexdigest())
    except DermappError:
        raise
    except (ValueError, LookupError, TypeError, OSError, OverflowError, Image.DecompressionBombError) as error:
        raise UnreadableImage("The case file is truncated or damaged.") from error
