"""Looks one image up in the ISIC Archive. Nothing is sent but its id, and nothing is written to disk."""

import json
import re
import time
from dataclasses import dataclass
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from dermapp.errors import DermappError

API = "https://api.isic-archive.com/api/v2/images/"
TIMEOUT_S = 10.0  # of silence
DEADLINE_S = 60.0  # for one whole reply
MAX_RECORD_BYTES = 2**20
MAX_IMAGE_BYTES = 64 * 2**20
_UNEXPECTED = "The ISIC Archive's reply was not in the expected form."


@dataclass(frozen=True)
class IsicImage:
    id: str
    content: bytes
    licence: str
    attribution: str
    diagnosis: str | None  # the archive's most specific one


def parse_id(text: str) -> str:
    """`ISIC_0000002` from itself in any letter case, with or without the prefix."""
    found = re.fullmatch(r"(?:ISIC[_ -]?)?([0-9]{7})", text.strip(), re.IGNORECASE)
    if not found:
        raise DermappError("An ISIC id is ISIC_ and seven digits, such as ISIC_0000002.")
    return f"ISIC_{found[1]}"


def fetch(text: str) -> IsicImage:
    """The image with this id, at full size. Raises `DermappError` with the cause."""
    isic_id = parse_id(text)
    try:
        record = json.loads(_get(f"{API}{isic_id}/", MAX_RECORD_BYTES, isic_id))
        url = record["files"]["full"]["url"]
        if urlsplit(url).scheme not in ("https", urlsplit(API).scheme):
            raise DermappError(_UNEXPECTED)
        clinical = (record.get("metadata") or {}).get("clinical") or {}
        diagnoses = (clinical.get(f"diagnosis_{level}") for level in range(5, 0, -1))
        return IsicImage(
            isic_id,
            _get(url, MAX_IMAGE_BYTES, isic_id),
            str(record.get("copyright_license") or "not stated"),
            str(record.get("attribution") or "not stated"),
            next((str(diagnosis) for diagnosis in diagnoses if diagnosis), None),
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DermappError(_UNEXPECTED) from error


def _get(url: str, limit: int, isic_id: str) -> bytes:
    deadline = time.monotonic() + DEADLINE_S
    content = bytearray()
    try:
        with urlopen(Request(url, headers={"User-Agent": "dermapp"}), timeout=TIMEOUT_S) as reply:
            while chunk := reply.read1(2**16):
                content += chunk
                if len(content) > limit:
                    raise DermappError(f"The ISIC Archive sent more than the limit of {limit // 2**20} MB.")
                if time.monotonic() > deadline:
                    raise TimeoutError
    except HTTPError as error:
        error.close()
        if error.code == 404:
            raise DermappError(f"The ISIC Archive has no public image {isic_id}.") from error
        raise DermappError(f"The ISIC Archive answered with error {error.code}: try again later.") from error
    except (OSError, HTTPException) as error:
        if isinstance(getattr(error, "reason", error), TimeoutError):
            raise DermappError("The ISIC Archive took too long to answer: try again later.") from error
        raise DermappError("The ISIC Archive could not be reached: the look-up needs the internet.") from error
    return bytes(content)
