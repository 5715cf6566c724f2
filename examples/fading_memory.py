"""A working memory in which each binding lasts for a random time."""

from pydantic import Field

import wbmind
from wbmind import Clear, Query, Recall, Store, handles


class FadingMemory(wbmind.Module):
    """Forgets at a steady rate."""

    class Params(wbmind.Params):
        lifetime_ms: float = Field(60_000, gt=0, description="mean life of a binding")

    sends = (Recall,)

    def reset(self):
        self.held = {}  # by key: the Store, and the time at which it is lost

    @handles(Store)
    def store(self, message):
        lost_ms = self.now_ms + self.rng.exponential(self.params.lifetime_ms)
        self.held[message.key] = message, lost_ms

    @handles(Query)
    def recall(self, query):
        alive = {key: store for key, (store, lost_ms) in self.held.items() if lost_ms > self.now_ms}
        values = tuple(alive[key].value if key in alive else None for key in query.keys)
        causes = [alive[key].id for key in query.keys if key in alive]
        self.send(Recall(query=query.id, keys=query.keys, values=values), *causes)

    @handles(Clear)
    def clear(self, message):
        self.held = {key: entry for key, entry in self.held.items() if not message.covers(key)}
