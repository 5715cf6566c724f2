"""Dask: a cluster of local processes or the user's own, kept busy with jobs."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import dask
from distributed import Client, Future, KilledWorker, LocalCluster

from wbmind.architecture.checkpoint import Checkpoint
from wbmind.architecture.errors import InputError, WbmindError
from wbmind.experiments.ablation.jobs import Ending, Failure, Job, perform
from wbmind.experiments.ablation.kit import Kit
from wbmind.experiments.console import note

LOOPBACK = "127.0.0.1"
CONNECT_S = 10
POLL_S = 1.0
# Dask always opens an HTTP port for each process. With no routes, it serves nothing.
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.allowed-failures": 1,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.tick.limit": "1h",
}


class Crew:
    """Workers that hold the kit.

    Each gets one job at a time, because Dask counts a worker's death against every job that was
    queued on it: so a job that kills its worker takes no other with it.
    """

    def __init__(self, client: Any, kit_name: str, *, is_local: bool) -> None:
        self._client, self._kit_name, self._is_local = client, kit_name, is_local
        self._running: dict[Future[Ending], Job] = {}
        self._ended: SimpleQueue[Future[Ending]] = SimpleQueue()
        self._was_empty = False

    def room(self) -> int:
        """How many more jobs could start now."""
        try:
            workers = len(self._client.nthreads())
        except Exception as error:  # Dask raises a bare Exception once its client has closed
            raise _lost(error) from None
        if not (workers or self._was_empty or self._is_local):  # a local one restarts by itself
            note("The scheduler has no workers. Waiting for one.")
        self._was_empty = not workers
        return max(workers, 1) - len(self._running)

    def start(self, job: Job, weights: Checkpoint | None) -> None:
        future = self._client.submit(perform, job, weights, self._kit_name, pure=False)
        self._running[future] = job
        future.add_done_callback(self._ended.put)

    def ended(self) -> Iterator[tuple[Job, Ending]]:
        """The next job to end, unless none does for a moment."""
        with suppress(Empty):
            future = self._ended.get(timeout=POLL_S)
            yield self._running.pop(future), _ending(future)


def _ending(future: Any) -> Ending:
    try:
        ending: Ending = future.result()
    except KilledWorker:
        return Failure("Each worker that took it up died: it may crash, or use too much memory.")
    except Exception as error:
        raise _lost(error) from None
    return ending


def _lost(error: Exception) -> WbmindError:
    return WbmindError(
        f"The cluster failed ({type(error).__name__}: {error}). "
        "The finished cells are saved, and the same command does the rest."
    )


@contextmanager
def hire(kit: Kit, workers: int, scheduler: str | None) -> Iterator[Crew]:
    """Join a scheduler, or start `workers` local processes that listen on loopback alone."""
    with ExitStack() as stack:
        client = stack.enter_context(_join(scheduler) if scheduler else _local(workers))
        name = f"wbmind-{uuid.uuid4().hex}"
        try:
            client.register_plugin(kit, name)
        except Exception as error:
            raise InputError(
                f"--scheduler {scheduler}: the cluster cannot run this ({error}). "
                "Install the same wbmind beside the scheduler and every worker."
            ) from None
        try:
            yield Crew(client, name, is_local=not scheduler)
        finally:
            if scheduler and client.status == "running":
                client.unregister_worker_plugin(name)


@contextmanager
def _local(workers: int) -> Iterator[Any]:
    with (
        dask.config.set(_LOCAL_SETTINGS),
        LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            host=LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,  # type: ignore[no-untyped-call]
    ):
        yield client


def _join(address: str) -> Any:
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # `_lost` says it once
    try:
        return Client(address, timeout=CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: no Dask scheduler answers there ({error}). "
            "Write tcp://HOST:PORT, as `dask scheduler` prints it."
        ) from None
