"""Writing trained files and their settings into `models/`."""

import hashlib
import json
from typing import Any

from dermapp import store
from dermapp.files import write_whole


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
