"""Writing trained files and their settings into `models/`."""

import hashlib
import json
from typing import Any

from dermapp import store
from dermapp.files import write_whole


def fingerprint(*prefixes: str) -> str:
    """A short hash of the weights files whose names start so, to name a journal of their answers."""
    hashes = sorted(digest for name, digest in store.manifest()["files"].items() if name.startswith(prefixes))
    return hashlib.sha256(json.dumps(hashes).encode()).hexdigest()[:12]


def record(files: dict[str, bytes] | None = None, **sections: Any) -> None:
    """Save files with their hashes, and replace the named top-level sections of the manifest."""
    path = store.MODELS / "manifest.json"
    content: dict[str, Any] = (
        json.loads(path.read_bytes()) if path.exists() else {"version": store.MANIFEST_VERSION, "files": {}}
    )
    for name, data in (files or {}).items():
        write_whole(store.MODELS / name, data)
        content["files"][name] = hashlib.sha256(data).hexdigest()
    write_whole(path, json.dumps(content | sections, indent=2) + "\n")
    store.manifest.cache_clear()
