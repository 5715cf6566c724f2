"""What every built-in memory promises at its default parameters."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wbmind import Angle, Clear, Code, Query, Store
from wbmind.experiments.assembly import assemble, configure
from wbmind.experiments.experimenter import Experimenter
from wbmind.modules.registry import BUILT_IN

pytestmark = pytest.mark.parametrize("name", BUILT_IN["memory"])

CODE_TOLERANCE = 1.5 / 32
ANGLE_TOLERANCE_DEG = 25
A, B, C = ("here", "a"), ("here", "b"), ("there", "a")

keys = st.sampled_from([A, B, C])
values = st.one_of(
    st.sampled_from(["red", "", "é=1", 0, 1, 7, True, False]),
    st.floats(0, 359).map(Angle),
    st.lists(st.none() | st.floats(0, 1), min_size=1, max_size=16).map(lambda v: Code(tuple(v))),
)
steps = st.one_of(
    st.tuples(st.just("store"), keys, values),
    st.tuples(st.just("clear"), st.sampled_from(["here", "there"]), st.sampled_from([None, "a"])),
    st.tuples(st.just("wait"), st.sampled_from([1, 40, 300])),
    st.tuples(st.just("ask")),
)


class Session:
    def __init__(self, name, seed=0):
        brain = assemble(configure(swaps=[f"memory={name}"]), ["memory"], Experimenter)
        self.bus = brain.start((seed,))
        self.body = self.bus.modules["body"]

    def store(self, key, value):
        return self.body.send(Store(key=key, value=value))

    def clear(self, context, role=None):
        self.body.send(Clear(context=context, role=role))

    def wait(self, duration_ms):
        self.bus.run(self.bus.now_ms + duration_ms)

    def ask(self, *keys):
        return self.reply_to(self.body.send(Query(keys=keys)))

    def reply_to(self, query):
        for _ in range(100):
            if query.id in self.body.replies:
                return self.body.replies[query.id]
            self.wait(20)
        pytest.fail("no reply in 2 s")


def alike(recalled, stored):
    if type(recalled) is not type(stored):
        return False
    if isinstance(stored, Angle):
        return abs((recalled.degrees - stored.degrees + 180) % 360 - 180) < ANGLE_TOLERANCE_DEG
    if isinstance(stored, Code):
        return all(
            got is None if want is None else 0 <= got <= 1 and abs(got - want) < CODE_TOLERANCE
            for got, want in zip(recalled.values, stored.values, strict=True)
        )
    return recalled == stored


def test_a_light_load_behaves_as_a_dictionary(name):
    @settings(max_examples=6 if name == "spiking" else 40)
    @given(st.lists(steps, min_size=4, max_size=10))
    def check(script):
        session, held = Session(name), {}
        for action, *args in [*script, ("ask",)]:
            if action == "ask":
                reply = session.ask(A, B, C)
                for key, value in zip(reply.keys, reply.values, strict=True):
                    assert alike(value, held.get(key))
                continue
            getattr(session, action)(*args)
            if action == "store":
                held[args[0]] = args[1]
            elif action == "clear":
                held = {
                    k: v for k, v in held.items() if k[0] != args[0] or args[1] not in (None, k[1])
                }

    check()


def test_every_kind_of_value_lasts_a_delay(name):
    session = Session(name)
    held = {A: "word", B: Angle(359.0), C: Code((0.0, None, 0.37, 1.0))}
    for key, value in held.items():
        session.store(key, value)
    session.wait(2000)
    assert all(map(alike, session.ask(*held).values, held.values()))


def test_sixteen_symbols_are_all_held(name):
    session = Session(name)
    held = {("story", f"role {n}"): f"word {n % 5}" for n in range(16)}
    for key, value in held.items():
        session.store(key, value)
        session.wait(20)
    assert session.ask(*held).values == tuple(held.values())


def test_a_recall_names_its_query_and_the_stores_behind_it(name):
    session = Session(name)
    replaced, kept, other = session.store(A, 1), session.store(A, 2), session.store(B, 3)
    query = session.body.send(Query(keys=(C, A, A)))
    reply = session.reply_to(query)
    assert (reply.keys, reply.values) == ((C, A, A), (None, 2, 2))
    assert {query.id, kept.id} <= set(reply.causes)
    assert not {replaced.id, other.id} & set(reply.causes)


def test_a_query_sees_no_later_store(name):
    session = Session(name)
    session.store(A, "before")
    query = session.body.send(Query(keys=(A,)))
    session.store(A, "after")
    assert session.reply_to(query).values == ("before",)
    assert session.ask(A).values == ("after",)


def test_one_seed_gives_one_recall_and_sessions_share_nothing(name):
    def recalled():
        session = Session(name, seed=3)
        assert session.ask(A).values == (None,)
        session.store(A, Angle(100.0))
        session.wait(300)
        return session.ask(A).values

    assert recalled() == recalled()
