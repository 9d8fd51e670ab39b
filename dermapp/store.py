"""Where the trained files are, and opening them only when they match the manifest."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from dermapp.errors import DermappError

MANIFEST_VERSION = 1
_PACKAGE = Path(__file__).resolve().parent
#: Holds app.py, pages/ and models/: inside the package when installed from a wheel, beside it in a checkout.
HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent
MODELS = Path(os.environ.get("DERMAPP_MODELS") or HOME / "models")
EVALUATIONS = MODELS / "evaluations"


@cache
def manifest() -> dict[str, Any]:
    path = MODELS / "manifest.json"
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise DermappError(f"{path} is missing or damaged: run `dermapp train`.") from error
    if content["version"] != MANIFEST_VERSION:
        raise DermappError(f"{path} has format version {content['version']}: upgrade dermapp to read it.")
    return content


def read(name: str) -> bytes:
    """The content of a file that the manifest lists."""
    path, expected = MODELS / name, manifest()["files"][name]
    content = path.read_bytes() if path.is_file() else None
    if content is None or hashlib.sha256(content).hexdigest() != expected:
        fault = "missing" if content is None else "damaged"
        raise DermappError(f"The weights file {path} (SHA-256 {expected[:12]}) is {fault}: reinstall dermapp.")
    return content


def model_version() -> str:
    """A short hash of the manifest, which covers every weights file and threshold but the papers' models."""
    files = {name: digest for name, digest in manifest()["files"].items() if not name.startswith("papers/")}
    return hashlib.sha256(json.dumps(manifest() | {"files": files}, sort_keys=True).encode()).hexdigest()[:12]
