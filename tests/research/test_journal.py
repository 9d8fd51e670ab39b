import pandas as pd

from dermapp.research import journal


def test_a_killed_run_redoes_only_what_it_had_not_finished(tmp_path):
    path, table, calls = tmp_path / "log", pd.DataFrame({"image": list("abc")}), []

    def work(job):
        calls.append(job["image"])
        return [{"code": ord(job["image"])}]

    whole = journal.collect(path, work, table)
    path.write_bytes(path.read_bytes()[:-5])
    for _ in range(2):
        pd.testing.assert_frame_equal(journal.collect(path, work, table), whole)
    assert calls == list("abcc")
