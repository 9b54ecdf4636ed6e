import os
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest
from distributed import Client
from making import FIRST_FEW, free_port, simulated_reviews

import osmlib
from osmlib.runs import cluster
from osmlib.stream import cache

GRID = {"availabilities": [0.3, 1], "seeds": 5}


def free_address():
    return f"tcp://127.0.0.1:{free_port()}"


@pytest.fixture
def dask(tmp_path):
    """A scheduler and two workers, as separate processes on loopback, each with a cache of its own."""
    address, processes = free_address(), []

    def start(home, *arguments):
        environment = os.environ | {"OSMLIB_HOME": str(tmp_path / home)}
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        processes.append(subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.DEVNULL))

    start("scheduler", "scheduler", "--port", address.rpartition(":")[2])
    for name in ("first", "second"):
        start(name, "worker", address, "--nthreads", "1", "--no-nanny")
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_table_even_if_a_worker_is_lost(dask, tmp_path, monkeypatch):
    address, workers = dask
    monkeypatch.setenv("OSMLIB_HOME", str(tmp_path / "client"))
    stream, deliveries, deliver = osmlib.prepare(simulated_reviews()), [], cluster.Delivery
    monkeypatch.setattr(
        cluster.Client,
        "register_plugin",
        lambda self, plugin, register=Client.register_plugin: deliveries.append(plugin) or register(self, plugin),
    )

    def lose_a_worker():
        for _ in range(6000):
            if len(list(tmp_path.glob("client/runs/*"))) >= 4:
                return workers[0].kill()
            time.sleep(0.02)

    threading.Thread(target=lose_a_worker, daemon=True).start()
    remote = osmlib.availability_study(stream, scheduler=address, **GRID)
    assert workers[0].wait(10) != 0
    assert [type(plugin) for plugin in deliveries] == [deliver]
    assert [len(list(tmp_path.glob(f"{name}/weeks/*/text"))) for name in ("first", "second")] == [12, 12]

    cache.clear()
    pd.testing.assert_frame_equal(
        remote, osmlib.availability_study(osmlib.prepare(simulated_reviews()), **GRID), check_exact=True
    )


def test_a_worker_that_holds_an_outdated_strategy_is_not_used(dask, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    stream, source = osmlib.prepare(simulated_reviews(weeks=3)), tmp_path / "on_the_cluster.py"
    source.write_text(FIRST_FEW.format(1))
    options = {"strategies": "on_the_cluster:FirstFew", "availabilities": 1, "scheduler": dask[0]}
    for _ in range(2):
        assert osmlib.availability_study(stream, **options)["asked"].tolist() == [1, 1]
    source.write_text(FIRST_FEW.format(2))
    with pytest.raises(ValueError, match=r"on_the_cluster\.py was edited.*Restart"):
        osmlib.availability_study(stream, **options)


def test_no_scheduler_is_one_message(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with pytest.raises(ValueError, match="No Dask scheduler answers"):
        osmlib.availability_study(osmlib.prepare(simulated_reviews(weeks=3)), scheduler=free_address())
