import json
import operator
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import flask
import numpy as np
import pytest
from scorelens.analysis.covariates.model import Model
from scorelens.analysis.covariates.settings import ModelSettings
from scorelens.analysis.parallel import Cluster, Runner
from scorelens.analysis.study.filters import Filter
from scorelens.components.job_status import resume
from scorelens.components.report.job import ReportJob
from scorelens.components.shell import job_of
from scorelens.components.view import View
from scorelens.server import study_jobs
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.draft_files import resolve_clash
from scorelens.server.jobs import Jobs, State
from scorelens.server.steps import StepJob
from scorelens.server.workspace import Workspace

from scorelens import InputError


def bootstrap_of(study, seed=0):
    settings = ModelSettings.of(formula="verified ~ gender + (1|subject)", fmr=0.01, bootstrap=100, seed=seed)
    return StepJob(study, Model(study.load(), settings, Runner()).resampling)


def test_a_job_reports_progress_and_can_be_cancelled(study, wait_until):
    go_on, ended = threading.Event(), threading.Event()

    def work(runner):
        try:
            runner.progress(1, 4)
            go_on.wait(30)
            runner.progress(2, 4)
        finally:
            ended.set()

    study.jobs.start("one", "test", work)
    wait_until(lambda: study.jobs.get("one").progress == 0.25)
    study.database.run("UPDATE jobs SET since = since - 100")
    assert study.jobs.get("one").seconds_left == pytest.approx(300, abs=30)
    Jobs(study.database, study.entry.id, "someone else", None).cancel("one")
    assert study.jobs.get("one").state is State.RUNNING
    study.jobs.cancel("one")
    go_on.set()
    assert ended.wait(30)
    assert (study.jobs.get("one").state, study.jobs.get("one").progress) == (State.CANCELLED, 0.25)


def test_one_users_queue_does_not_hold_up_anothers_job(study, wait_until):
    release, order = threading.Event(), []
    for name in "abc":
        study.jobs.start(name, name, lambda runner, name=name: (order.append(name), release.wait(30)))
    wait_until(lambda: order)
    Jobs(study.database, study.entry.id, "someone else", None).start("d", "d", lambda runner: order.append("d"))
    wait_until(lambda: study.jobs.get("d").state is State.DONE)
    assert [study.jobs.get(name).state for name in "abc"] == [State.RUNNING, State.QUEUED, State.QUEUED]
    release.set()
    wait_until(lambda: study.jobs.get("c").state is State.DONE)
    assert order == list("adbc")


def test_a_failed_job_says_why_and_none_outlives_a_restart(workspace, study, wait_until):
    def fail(runner):
        raise InputError("No good.")

    study.jobs.start("failing", "test", fail)
    wait_until(lambda: study.jobs.get("failing").message == "No good.")
    release = threading.Event()
    study.jobs.start("endless", "test", lambda runner: release.wait(30))
    Workspace(workspace.folder).recover()
    assert study.jobs.get("endless").state is State.INTERRUPTED
    release.set()


@pytest.mark.slow
def test_an_interrupted_job_goes_on_by_itself_with_its_settings(workspace, study, app, wait_until):
    address = "covariates?formula=verified~gender%2B(1|subject)&fmr=0.01&model_bootstrap=100&saved=no"
    release = threading.Event()
    study.jobs.start("of older code", "test", lambda runner: release.wait(30), address)
    workspace.recover()
    release.set()
    resume(app.server, job_of)
    wait_until(lambda: study.database.run("SELECT 1 FROM jobs WHERE state = 'done'"))
    with app.server.test_request_context():
        flask.g.user = LOCAL_USER
        job = job_of(View.of(study.entry.id, *address.split("?")))
    assert (len(job.result().estimates), job.record.address) == (100, address)
    assert study.jobs.get("of older code") is None


def test_a_cancelled_job_leaves_the_pool_to_others(study, wait_until):
    study.jobs.start("long", "test", lambda runner: runner.map(time.sleep, [0.1] * 2000))
    wait_until(lambda: study.jobs.get("long").progress > 0)
    study.jobs.cancel("long")
    wait_until(lambda: "job long" not in [thread.name for thread in threading.enumerate()])
    assert study.jobs.get("long").progress < 0.5
    assert Runner(2).map(operator.neg, [1, 2]) == [-1, -2]


def test_a_worker_that_dies_fails_only_its_job(study, wait_until):
    started, outcomes = threading.Event(), []

    def bystander(runner):
        outcomes.extend(Runner(2, lambda done, _: done and started.set()).map(time.sleep, [0.2] * 20))

    Jobs(study.database, study.entry.id, "someone else", None).start("bystander", "test", bystander)
    assert started.wait(60)
    study.jobs.start("deadly", "test", lambda runner: Runner(2).map(os._exit, [1]))
    wait_until(lambda: not any(study.jobs.get(name).is_under_way for name in ("deadly", "bystander")))
    assert "A worker process died" in study.jobs.get("deadly").message
    assert (study.jobs.get("bystander").state, len(outcomes)) == (State.DONE, 20)
    study.jobs.start("deadly", "test", lambda runner: outcomes.extend(Runner(2).map(operator.neg, [1])))
    wait_until(lambda: outcomes[-1] == -1)


def test_only_the_same_request_is_answered_from_the_store(workspace, study, upload, examples, wait_until, monkeypatch):
    job = bootstrap_of(study)
    assert job.result() is None
    job.start()
    wait_until(lambda: job.record.state is State.DONE)
    study.rename("Another name")
    assert len(bootstrap_of(Workspace(workspace.folder).open(LOCAL_USER, study.entry.id)).result().estimates) == 100
    assert not bootstrap_of(study, seed=1).is_stored
    with monkeypatch.context() as changed:
        changed.setattr(study_jobs, "method_version", lambda: "other code")
        assert not bootstrap_of(study).is_stored
    upload("samples.csv", (examples / "samples.csv").read_bytes().replace(b"female", b"woman"), study.entry.id)
    resolve_clash(study, *study.waiting, "replace")
    study.publish(study.draft)
    assert not bootstrap_of(study).is_stored


def test_a_queued_report_is_not_stored_for_a_study_that_has_changed(study, wait_until):
    release = threading.Event()
    study.jobs.start("first", "test", lambda runner: release.wait(30))
    (report := ReportJob(study, {"sections": ["data"]})).start()
    study.add_filter(Filter.parse("gender=male"))
    release.set()
    wait_until(lambda: not report.record.is_under_way)
    assert (report.record.state, report.is_stored) == (State.REPLACED, False)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_numbers_and_its_loss_ends_a_job(workspace, study, wait_until, tmp_path):
    pytest.importorskip("distributed")
    environment, about = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}, tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", about]
    with ExitStack() as stack:
        processes = []
        for module, *options in (
            ["dask_scheduler", "--port", "0"],
            *[["dask_worker", "--nthreads", "1", "--no-nanny"]] * 2,
        ):
            command = [sys.executable, "-m", f"distributed.cli.{module}", *common, *options]
            processes.append(subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(stack.enter_context(processes[-1]).kill)
        wait_until(lambda: about.exists() and about.read_text().endswith("}"))
        cluster = Cluster.at(json.loads(about.read_text())["address"])
        stack.callback(cluster.client.close)
        cluster.client.wait_for_workers(2, timeout=100)
        remote = bootstrap_of(Workspace(workspace.folder, cluster=cluster).open(LOCAL_USER, study.entry.id))
        remote.start()
        wait_until(lambda: not remote.record.is_under_way)
        assert sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0

        started = threading.Event()
        runner = replace(cluster, patience=2).runner(lambda *_: started.set())
        with ThreadPoolExecutor(1) as pool:
            stranded = pool.submit(runner.map, time.sleep, [1] * 100)
            assert started.wait(30)
            for worker in processes[1:]:
                worker.kill()
            assert "has no workers" in str(stranded.exception(60))
    np.testing.assert_array_equal(remote.result().estimates, remote.step.compute(Runner(1)).estimates)
