"""Prefrontal cortex: holds bindings as the persistent firing of attractor networks.

Follows Brunel and Wang (2001), Journal of Computational Neuroscience 11, and Compte, Brunel,
Goldman-Rakic and Wang (2000), Cerebral Cortex 10. A store is a brief current, a recall is decoded
from spikes, and a clear is a burst of inhibition. All bindings excite one pool of interneurons,
which inhibits them all, so under load the weaker ones fall silent.
Receives `Store`, `Query` and `Clear`. Sends `Recall` and `Spikes`.

Departures from the papers:
- Each key gets an assembly of its own, from a table. Bindings compete, but do not blend.
- A store inhibits the pools that it does not excite. In the papers, interneurons do that.
- The shared interneurons act on each assembly's tag pool, on which its other pools depend.
- A pool that holds something fires at about 100 Hz, far faster than in the papers.
"""

from collections import deque
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import Field

from wbmind.architecture.errors import InputError
from wbmind.architecture.messages.memory import Angle, Clear, Code, Key, Query, Recall, Store, Value
from wbmind.architecture.messages.spikes import Spikes
from wbmind.architecture.module import handles
from wbmind.architecture.spiking.module import SpikingModule, SpikingParams
from wbmind.modules.memory.spiking.assemblies import Assembly, Columns, Ring
from wbmind.modules.memory.spiking.spelling import Codebook, Numbers

SETTLE_MS = 70.0  # tuned here, as are the next three: until old spikes no longer sway a recall
INTERNEURON_BIAS_PA = 430.0
TAG_TO_INTERNEURONS_PA_PER_HZ = 2.0  # at a capacity of 1
SHARED_INHIBITION_PA_PER_HZ = 1.5
MAX_ASSEMBLIES = 1000  # bounds the simulation; inhibition bounds what is held

Shape = Literal["symbol", "angle"] | int  # a code's shape is its length


@dataclass(slots=True)
class Site:
    """An assembly, and what the memory may know of it without reading its spikes."""

    assembly: Assembly[Any]
    shape: Shape
    key: Key | None = None
    store: int | None = None  # the id of the last store, until a clear
    settled_ms: float = 0.0


class SpikingMemory(SpikingModule):
    """Holds symbols and codes in columns of bistable pools, and angles on rings."""

    class Params(SpikingParams):
        capacity: float = Field(
            64, ge=0.1, le=1e6, description="divides the shared inhibition; about so many bindings"
        )
        nmda: float = Field(1.0, ge=0, le=5, description="slow excitation, times the usual")
        silence_cells: Literal["all", "tags", "columns", "rings", "interneurons"] = Field(
            "all", description="population that the pulse silences"
        )

    params: Params
    sends = (Recall, Spikes)
    fitted: ClassVar = {"capacity": (1.8, 4.0), "nmda": (0.88, 1.0)}
    trials_wanted: ClassVar = 600

    def reset(self) -> None:
        super().reset()
        self._sites: list[Site] = []
        self._codebook = Codebook()
        self._requests: deque[Store | Query | Clear] = deque()
        self._interneurons = self.grow("interneurons", 1, INTERNEURON_BIAS_PA)

    @handles(Store)
    @handles(Query)
    @handles(Clear)
    def request(self, message: Store | Query | Clear) -> None:
        self._requests.append(message)
        if len(self._requests) == 1:
            self._serve()

    def _serve(self) -> None:
        """Take requests in order. A query holds up the rest until its cells have settled."""
        self.catch_up()
        while self._requests:
            match self._requests[0]:
                case Store() as store:
                    self._store(store)
                case Clear() as clear:
                    self._clear(clear)
                case Query() as query:
                    sites = [self._site_of(key) for key in query.keys]
                    settled_ms = max((site.settled_ms for site in sites if site), default=0.0)
                    if settled_ms > self.now_ms + 1e-6:
                        self.wake(settled_ms - self.now_ms, self._serve)
                        return
                    self._answer(query, sites)
            self._requests.popleft()

    def _store(self, store: Store) -> None:
        shape, site = _shape(store.value), self._site_of(store.key)
        if site is not None and site.shape != shape:
            self._erase(site)
            site.key, site = None, None
        site = site or self._free_site(shape)
        site.assembly.store(store.value, store.duration_ms)
        site.key, site.store, site.settled_ms = store.key, store.id, self.now_ms + SETTLE_MS

    def _clear(self, clear: Clear) -> None:
        for site in self._sites:
            if site.key and clear.covers(site.key):
                self._erase(site)

    def _erase(self, site: Site) -> None:
        site.assembly.erase()
        if site.store is not None:
            site.store, site.settled_ms = None, self.now_ms + SETTLE_MS

    def _answer(self, query: Query, sites: list[Site | None]) -> None:
        values = tuple(site.assembly.recall() if site else None for site in sites)
        stores = [
            site.store
            for site, value in zip(sites, values, strict=True)
            if site and site.store is not None and value is not None
        ]
        self.send(Recall(query=query.id, keys=query.keys, values=values), query.id, *stores)

    def _site_of(self, key: Key) -> Site | None:
        return next((site for site in self._sites if site.key == key), None)

    def _free_site(self, shape: Shape) -> Site:
        """A site that was cleared, or else a new one."""
        for site in self._sites:
            if site.shape == shape and site.store is None:
                return site
        if len(self._sites) == MAX_ASSEMBLIES:
            raise InputError(
                f"The spiking memory has cells for {MAX_ASSEMBLIES:,} keys at a time. Clear some."
            )
        assembly = self._new_assembly(shape)
        drive = TAG_TO_INTERNEURONS_PA_PER_HZ / self.params.capacity
        self.circuit.link(assembly.tag, self._interneurons, fast_pa_per_hz=drive)
        self.circuit.link(
            self._interneurons, assembly.tag, fast_pa_per_hz=-SHARED_INHIBITION_PA_PER_HZ
        )
        self._sites.append(Site(assembly, shape))
        return self._sites[-1]

    def _new_assembly(self, shape: Shape) -> Assembly[Any]:
        if shape == "angle":
            return Ring(self, self.params.nmda)
        if shape == "symbol":
            return Columns(self, self.params.nmda, self._codebook)
        return Columns(self, self.params.nmda, Numbers(shape))


def _shape(value: Value) -> Shape:
    if isinstance(value, Code):
        return len(value.values)
    return "angle" if isinstance(value, Angle) else "symbol"
