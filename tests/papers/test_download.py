import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dermapp import cli, datasets

STEM = "/2018/ISIC2018_Task3_Training"
TRUTH = "image,MEL,NV,BCC,AKIEC,BKL,DF,VASC\nISIC_1,1,0,0,0,0,0,0\nISIC_2,0,1,0,0,0,0,0\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((self.path, start))
        body = self.server.files[self.path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[: self.server.cuts.pop(self.path, None)])


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("DERMAPP_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.cuts = [], {}
        server.files = {
            f"{STEM}_GroundTruth.zip": zipped({"a/ISIC2018_Task3_Training_GroundTruth.csv": TRUTH}),
            f"{STEM}_LesionGroupings.csv": b"image,lesion_id\nISIC_1,HAM_1\nISIC_2,HAM_2\n",
            f"{STEM}_Input.zip": zipped({"a/ISIC_1.jpg": "1" * 500, "../ISIC_2.jpg": "2" * 500}),
        }
        server.command = ["data", "ham10000", "--base-url", f"http://127.0.0.1:{server.server_port}"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_cut_download_resumes_into_the_layout_that_datasets_reads(server):
    server.cuts[f"{STEM}_Input.zip"] = 300
    assert [cli.main(server.command) for _ in range(3)] == [2, 0, 0]
    assert server.requests[3:] == [(f"{STEM}_Input.zip", 300)]
    assert datasets.ham10000()[["label", "lesion"]].to_numpy().tolist() == [["MEL", "HAM_1"], ["NV", "HAM_2"]]


@pytest.mark.parametrize("name", ["_Input.zip", "_LesionGroupings.csv"])
def test_a_web_page_in_place_of_a_file_is_refused_and_not_kept(server, name, capsys):
    good, server.files[STEM + name] = server.files[STEM + name], b"<html>Moved</html>"
    assert cli.main(server.command) == 2
    assert "damaged or is another file" in capsys.readouterr().err
    server.files[STEM + name] = good
    assert cli.main(server.command) == 0
