"""The look-up, against a local server that answers as the archive's API does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dermapp import isic
from dermapp.errors import DermappError

ID = "ISIC_0000002"
RECORD = f"/images/{ID}/"


class Archive(BaseHTTPRequestHandler):
    """Serves `server.replies`: bytes, JSON, a status code, or None for silence."""

    def do_GET(self):
        self.server.asked.append(self.path)
        reply = self.server.replies.get(self.path, 404)
        if reply is None:
            self.server.finished.wait()
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def archive(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Archive) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        record = {
            "files": {"full": {"url": f"{origin}/full.jpg"}},
            "copyright_license": "CC-BY",
            "attribution": "A clinic",
            "metadata": {"clinical": {"diagnosis_1": "Malignant", "diagnosis_3": "Melanoma Invasive"}},
        }
        server.replies, server.asked, server.finished = {RECORD: record, "/full.jpg": b"image"}, [], threading.Event()
        monkeypatch.setattr(isic, "API", f"{origin}/images/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.mark.parametrize("text", [ID, " isic_0000002\n", "0000002", "ISIC 0000002"])
def test_an_image_comes_with_its_licence_credit_and_diagnosis(archive, text):
    assert isic.fetch(text) == isic.IsicImage(ID, b"image", "CC-BY", "A clinic", "Melanoma Invasive")
    assert archive.asked == [RECORD, "/full.jpg"]


def test_only_the_file_is_required(archive):
    archive.replies[RECORD] = {"files": archive.replies[RECORD]["files"]}
    assert isic.fetch(ID) == isic.IsicImage(ID, b"image", "not stated", "not stated", None)


@pytest.mark.parametrize("text", ["", "ISIC_2", "ISIC_00000021", f"{ID}/../x", "ISIC_٠٠٠٠٠٠٢"])
def test_a_malformed_id_is_never_sent(archive, text):
    with pytest.raises(DermappError, match="seven digits"):
        isic.fetch(text)
    assert archive.asked == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (404, f"no public image {ID}"),
        (503, "error 503"),
        (b"<html>Moved</html>", "expected form"),
        ([], "expected form"),
        ({"files": {}}, "expected form"),
        ({"files": {"full": {"url": None}}}, "expected form"),
        (None, "too long"),
    ],
)
def test_a_bad_reply_gets_a_sentence(archive, monkeypatch, reply, cause):
    archive.replies[RECORD] = reply
    if reply is None:
        monkeypatch.setattr(isic, "TIMEOUT_S", 0.1)
    with pytest.raises(DermappError, match=cause):
        isic.fetch(ID)


def test_a_reply_cannot_name_a_local_file(archive, tmp_path):
    (tmp_path / "private.jpg").write_bytes(b"private")
    archive.replies[RECORD]["files"]["full"]["url"] = (tmp_path / "private.jpg").as_uri()
    with pytest.raises(DermappError, match="expected form"):
        isic.fetch(ID)


@pytest.mark.parametrize(("limit", "value", "cause"), [("MAX_IMAGE_BYTES", 4, "limit"), ("DEADLINE_S", -1, "too long")])
def test_a_download_is_bounded(archive, monkeypatch, limit, value, cause):
    monkeypatch.setattr(isic, limit, value)
    with pytest.raises(DermappError, match=cause):
        isic.fetch(ID)


def test_no_network_gets_a_sentence(archive):
    archive.shutdown()
    archive.server_close()
    with pytest.raises(DermappError, match="needs the internet"):
        isic.fetch(ID)
