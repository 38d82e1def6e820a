"""Runs a call's tasks on a `concurrent.futures` executor.

An executor cannot address a worker. So tasks go out with only the name of their job. A worker that
does not know the name says so, and the job goes along with that one task when it is sent again.
"""

import hashlib
import itertools
import os
import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import sawtree

# How long to wait, in seconds, between looks at the clock and reports of progress.
_POLL = 0.1


class Server(Protocol):
    def serve(self, task: bytes, seconds: float, threads: int) -> bytes: ...


class Job(Protocol):
    """What a worker needs for all tasks of a call. It is pickled."""

    def open(self) -> Server: ...


@dataclass(frozen=True)
class _Unknown:
    """A worker's reply to a task of a job that it does not have."""

    worker: tuple[uuid.UUID, int]


# In a worker: its identity, and the last few jobs that it has opened. No result depends on them.
_IDENTITY = uuid.uuid4()
_SERVERS: deque[tuple[str, Server]] = deque(maxlen=2)


def _work(
    name: str, job: bytes | None, task: bytes, deadline: float, threads: int, attempt: object
) -> bytes | _Unknown:
    """`attempt` keeps Dask from taking a task that is sent again for one that it has done."""
    server = dict(_SERVERS.copy()).get(name)
    if server is None:
        if job is None:
            return _Unknown((_IDENTITY, os.getpid()))
        version, contents = pickle.loads(job)
        if version != sawtree.__version__:
            raise RuntimeError(f"a worker has sawtree {sawtree.__version__}, not {version}")
        server = pickle.loads(contents).open()
        _SERVERS.append((name, server))
    return server.serve(task, deadline - time.time(), threads)


def checked_executor(executor: Any) -> Executor | None:
    if executor is None or isinstance(executor, Executor):
        return executor
    raise TypeError(
        f"executor must be a concurrent.futures.Executor, not {executor!r:.60}; "
        "for Dask, pass client.get_executor()"
    )


class Cluster:
    """One call's use of an executor. Each task runs on `threads` threads of its worker."""

    def __init__(self, executor: Executor, job: Job, threads: int, seconds: float) -> None:
        self._executor = executor
        self._job = job
        self._threads = threads
        self._deadline = time.time() + seconds
        self._attempts = zip(itertools.repeat(uuid.uuid4().hex), itertools.count())

    @cached_property
    def _pickled(self) -> tuple[str, bytes]:
        job = pickle.dumps((sawtree.__version__, pickle.dumps(self._job)))
        return hashlib.sha256(job).hexdigest(), job

    def run(self, tasks: Sequence[bytes], report: Callable[[float], None]) -> list[bytes]:
        """The replies, in order. Those that were not done when time ran out are empty."""
        name, job = self._pickled
        replies = [b""] * len(tasks)
        running: dict[Future[bytes | _Unknown], tuple[int, _Unknown | None]] = {}
        held: list[int] = []  # turned down by a worker to which the job is on its way
        done = 0

        def submit(i: int, asker: _Unknown | None = None) -> None:
            arguments = (tasks[i], self._deadline, self._threads, next(self._attempts))
            future = self._executor.submit(_work, name, job if asker else None, *arguments)
            running[future] = i, asker

        try:
            for i in range(len(tasks)):
                submit(i)
            while running:
                report(done / len(tasks))
                for future in wait(running, _POLL, FIRST_COMPLETED).done:
                    i, asker = running.pop(future)
                    reply = future.result()
                    if isinstance(reply, bytes):
                        replies[i] = reply
                        done += 1
                    elif any(reply == other for _, other in running.values()):
                        held.append(i)
                    else:
                        submit(i, reply)
                    if asker:
                        for i in sorted(held):
                            submit(i)
                        held.clear()
                if time.time() > self._deadline + _POLL:
                    break
        finally:
            for future in running:
                future.cancel()
        return replies
