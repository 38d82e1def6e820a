"""One Dask worker against two, each with one thread, on the loopback address."""

import importlib.util
import sys
import time

import sawtree
from graphs import named


def run(full: bool) -> None:
    if not importlib.util.find_spec("distributed"):
        print('Dask is left out. To have it: pip install ".[dask]"')
        return
    from distributed import Client, LocalCluster

    model, tol = sawtree.HardCore(named("reg3_1000")), 7e-5 if full else 5e-4
    seconds = {}
    start = time.perf_counter()
    here = model.log_partition(tol, threads=1)
    print(f"3-regular, hard-core, tol={tol}")
    print(f"  one thread, no executor {time.perf_counter() - start:6.2f} s")
    for workers in (1, 2):
        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster) as client:
            start = time.perf_counter()
            found = model.log_partition(tol, threads=1, executor=client.get_executor())
            seconds[workers] = time.perf_counter() - start
        print(f"  workers: {workers}{seconds[workers]:20.2f} s", flush=True)
        if found != here:
            sys.exit("the executor changed the result")
    print(f"  two are {seconds[1] / seconds[2]:.2f} times as fast as one")
