import pandas as pd

from dermapp.research import journal


def test_a_killed_run_redoes_only_what_it_had_not_finished(tmp_path):
    path, table, calls = tmp_path / "log", pd.DataFrame({"image": list("abc")}), []

    def work(job):
        calls.append(job["image"])
        return [{"code": ord(job["image"])}]

    whole = journal.collect(path, work, table)
    (kept,) = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes()[:-5])
    for _ in range(2):
        pd.testing.assert_frame_equal(journal.collect(path, work, table), whole)
    assert calls == list("abcc")


def test_a_new_release_does_not_reuse_the_last_one_s_answers(tmp_path, monkeypatch):
    table = pd.DataFrame({"image": ["a"]})
    for release in ("1.0", "1.1"):
        monkeypatch.setattr(journal, "__version__", release)
        rows = journal.collect(tmp_path / "log.jsonl", lambda _: [{"by": journal.__version__}], table)
        assert rows["by"].tolist() == [release]
