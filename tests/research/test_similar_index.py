import pytest

from dermapp import store
from dermapp.research import journal, similar


def test_embeddings_are_not_resumed_under_another_outline_network(tmp_path, monkeypatch):
    def stop(path, *_):
        raise InterruptedError(path.name)

    def journal_name():
        with pytest.raises(InterruptedError) as stopped:
            similar.build(None, tmp_path)
        return str(stopped.value)

    monkeypatch.setattr(journal, "collect", stop)
    monkeypatch.setattr(similar, "choose", lambda table: table)
    before = journal_name()
    assert journal_name() == before
    monkeypatch.setitem(store.manifest()["files"], "outline.tflite", "0" * 64)
    assert journal_name() != before
