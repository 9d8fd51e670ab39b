import socket
import tomllib

import pytest

from dermapp import images, store
from dermapp.errors import DermappError
from dermapp.ui.launch import launch


def test_the_settings_keep_images_private_and_match_the_loader():
    config = tomllib.loads((store.HOME / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "localhost"
    assert config["server"]["maxUploadSize"] * 2**20 == images.MAX_BYTES
    assert config["browser"]["gatherUsageStats"] is False
    assert config["client"]["showErrorDetails"] == "none"


def test_a_busy_port_gets_a_sentence():
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(DermappError, match="is in use"):
        launch(busy.getsockname()[1])


def test_an_impossible_port_gets_a_sentence():
    with pytest.raises(DermappError, match="from 1 to 65535"):
        launch(70000)
