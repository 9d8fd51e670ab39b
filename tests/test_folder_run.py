import json
import os
import shutil
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from PIL import Image

import dermapp
from dermapp import analysis, batch, folder_run, journal
from dermapp.cli import main
from dermapp.preprocess import Pipeline


def test_a_killed_batch_leaves_whole_files_and_resumes(gallery, tmp_path, monkeypatch, capsys):
    table, out = tmp_path / "results.csv", tmp_path / "out"
    arguments = ["analyze", str(gallery), "--json", "--table", str(table), "--out", str(out)]
    with subprocess.Popen(
        [sys.executable, "-m", "dermapp", *arguments, "--workers", "2"], stdout=subprocess.PIPE
    ) as run:
        first = [json.loads(run.stdout.readline()) for _ in range(6)]
        workers = psutil.Process(run.pid).children()
        run.kill()
    deadline = time.monotonic() + 60
    while any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers):
        assert time.monotonic() < deadline, "the workers outlived the batch"
        time.sleep(0.1)
    assert 6 <= len(pd.read_csv(table).dropna(subset="diameter_px")) < 16
    for picture in out.glob("*.png"):
        Image.open(picture).load()

    redone, analyze = [], analysis.analyze
    monkeypatch.setattr(analysis, "analyze", lambda path, **rest: redone.append(path) or analyze(path, **rest))
    assert main([*arguments, "--workers", "1"]) == 0
    assert [json.loads(line) for line in capsys.readouterr().out.splitlines()][:6] == first and len(redone) <= 10
    assert pd.read_csv(table)["file"].tolist() == sorted(map(str, gallery.iterdir()))
    assert len(list(out.iterdir())) == 32 and sorted(tmp_path.iterdir()) == [out, table]


def test_a_file_that_changed_is_not_resumed(gallery, tmp_path):
    files = [shutil.copy(gallery / name, tmp_path / name) for name in ("00.jpg", "01.jpg")]
    before = next(folder_run.results(files, Pipeline(), tmp_path / "out"))
    shutil.copy(gallery / "05.jpg", files[0])
    assert next(folder_run.results(files, Pipeline(), tmp_path / "out"))["predictions"] != before["predictions"]


def test_a_new_release_does_not_resume_the_last_one_s_answers(tmp_path, monkeypatch):
    for release in ("1.0", "1.1"):
        monkeypatch.setattr(journal, "__version__", release)
        answers = journal.resumed(tmp_path / "log", {"a": "job"}, lambda jobs: (journal.__version__ for _ in jobs))
        assert list(answers) == [release]


def test_a_file_name_is_no_formula_in_the_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1.jpg").touch()
    assert main(["analyze", ".", "--table", "a.csv"]) == 1
    assert pd.read_csv("a.csv")["file"].tolist() == ["'=1+1.jpg"]


def test_a_job_that_kills_its_process_costs_no_other():
    jobs = [f"__import__('os')._exit(1) if {i} == 5 else {i}" for i in range(16)]
    assert list(batch.in_parallel(eval, jobs, 2, lambda job: "lost")) == [*range(5), "lost", *range(6, 16)]


def test_a_cluster_loses_no_result_to_a_killed_worker_or_a_bad_file(gallery, tmp_path, monkeypatch):
    monkeypatch.setattr(folder_run, "_ROWS_A_PART", 5)
    (tmp_path / "bad.jpg").touch()
    files, table = [tmp_path / "bad.jpg", *sorted(gallery.iterdir())], tmp_path / "results.parquet"
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        victim = min(client.run(os.getpid).values())
        for count, _ in enumerate(
            folder_run.results(files, Pipeline(), table=table, scheduler=client.scheduler.address)
        ):
            if count == 5:
                psutil.Process(victim).kill()
                assert len(pd.read_parquet(table)) == 5
    saved = pd.read_parquet(table)
    assert saved["file"].tolist() == list(map(str, files)) and saved["status"].tolist() == ["error"] + ["ok"] * 16
    expected = dermapp.analyze(files[-1]).verdict.probabilities["melanoma"]
    assert saved["combined_MEL"].iloc[-1] == pytest.approx(expected, abs=1e-4)
