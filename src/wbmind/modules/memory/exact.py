"""A memory with no limits: a control for every claim about limits."""

from wbmind.architecture.messages.memory import Clear, Key, Query, Recall, Store
from wbmind.architecture.module import Module, handles


class ExactMemory(Module):
    """Holds every binding exactly until it is cleared."""

    sends = (Recall,)

    def reset(self) -> None:
        self._stores: dict[Key, Store] = {}

    @handles(Store)
    def store(self, message: Store) -> None:
        self._stores[message.key] = message

    @handles(Query)
    def recall(self, query: Query) -> None:
        stores = [self._stores.get(key) for key in query.keys]
        values = tuple(store.value if store else None for store in stores)
        reply = Recall(query=query.id, keys=query.keys, values=values)
        self.send(reply, *(store.id for store in stores if store))

    @handles(Clear)
    def clear(self, message: Clear) -> None:
        self._stores = {key: s for key, s in self._stores.items() if not message.covers(key)}
