"""Real processes, interrupted in every way, end with the bytes of an unbroken run in one process."""

import os
import resource
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
from distributed import Client, Scheduler, SpecCluster
from folders import KIOSK, PATIENCE_SECONDS, count_records, finish, hashes, start, wait_for_a_new_record

from ontology.records import InputError
from scenetalk.corpus.building.tasks import Done
from scenetalk.corpus.building.workers import open_workers

SETTINGS = f"""
domains = ["{KIOSK}"]
scenes = 16
dialogs = 240
images = false
scene = {{ cameras = 1, width = 320, height = 180 }}
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("resume") / "config.toml"
    path.write_text(SETTINGS)
    return path


@pytest.fixture(scope="module")
def unbroken(run, config):
    run("generate", config.parent / "corpus", "--config", config, "--workers", 1)
    return hashes(config.parent / "corpus")


def test_a_run_survives_a_full_disk_ctrl_c_a_dead_worker_and_kill_9(run, config, unbroken, tmp_path):
    out = tmp_path / "corpus"
    command = ("generate", out, "--config", config)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    process = start(*command, "--workers", 1, preexec_fn=fill_the_disk)
    assert "make room" in finish(process).splitlines()[-1]
    assert "unfinished; run the command" in run("check", out, status=1).output

    process = start(*command, "--workers", 2, hash_seed=1)
    wait_for_a_new_record(process, out / "scenes")
    os.killpg(process.pid, signal.SIGINT)
    said = finish(process)
    assert process.returncode == 1 and "Traceback" not in said, said

    process = start(*command, "--workers", 2, hash_seed=2)
    wait_for_a_new_record(process, out / "scenes")
    next(child for child in psutil.Process(process.pid).children() if "spawn_main" in " ".join(child.cmdline())).kill()
    said = finish(process)
    assert "a worker died" in said and "Traceback" not in said, said

    process = start(*command, "--workers", 2, hash_seed=3)
    wait_for_a_new_record(process, out / "dialogs")
    process.send_signal(signal.SIGSTOP)
    second = run(*command, "--workers", 1, status=None)
    process.kill()
    finish(process)
    assert "another run is writing" in second.output
    assert not (out / "manifest.json").exists()

    (out / "masks/.killed.partial").mkdir()
    (out / "masks/.killed.partial/draft").write_text("half a mask")
    kept = {path: path.stat().st_mtime_ns for path in out.glob("dialogs/*/*.jsonl")}
    run(*command, "--workers", 1)
    assert hashes(out) == unbroken
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


@pytest.fixture
def cluster():
    """A scheduler's address, and a function that starts a worker process for it. All are bound to loopback."""
    options = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    workers = []
    with SpecCluster(scheduler={"cls": Scheduler, "options": options}) as running, Client(running) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", running.scheduler_address, "--no-nanny"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--nthreads", "1"]

        def add_worker(**environment):
            workers.append(subprocess.Popen(command, env=os.environ | environment))
            client.wait_for_workers(len(workers), timeout=PATIENCE_SECONDS)
            return workers[-1]

        yield running.scheduler_address, add_worker
        for worker in workers:
            worker.kill()
            worker.wait()


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(cluster, config, unbroken, tmp_path):
    address, add_worker = cluster
    doomed, _ = add_worker(), add_worker()
    process = start("generate", tmp_path, "--config", config, "--scheduler", address)
    wait_for_a_new_record(process, tmp_path / "scenes")
    doomed.kill()
    written_by_then = count_records(tmp_path / "dialogs")
    said = finish(process)
    assert process.returncode == 0, said
    assert written_by_then < count_records(tmp_path / "dialogs")
    assert hashes(tmp_path) == unbroken


def test_a_worker_with_another_version_is_refused_whenever_it_joins(cluster, run, config, tmp_path):
    address, add_worker = cluster
    (tmp_path / "networkx-0.1.dist-info").mkdir()
    (tmp_path / "networkx-0.1.dist-info" / "METADATA").write_text("Name: networkx\nVersion: 0.1\n")
    with pytest.raises(InputError, match=r"networkx is .* and 0\.1 there"), open_workers(1, address) as run_tasks:
        add_worker(PYTHONPATH=str(tmp_path))
        next(run_tasks([partial(Done, {})]))
    said = run("generate", tmp_path / "corpus", "--config", config, "--scheduler", address, status=1).output
    assert "0.1 there" in said
    assert not (tmp_path / "corpus").exists()
