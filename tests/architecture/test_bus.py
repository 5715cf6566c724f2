import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wbmind import InputError, Message, Module, ModuleError, handles
from wbmind.architecture.brain import Brain
from wbmind.architecture.config import load_brain


@dataclasses.dataclass(frozen=True, kw_only=True)
class Ping(Message):
    data: np.ndarray | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Pong(Message):
    draw: float


class Source(Module):
    sends = (Ping,)

    def reset(self):
        self.heard = []

    @handles(Pong)
    def hear(self, pong):
        self.heard.append((self.now_ms, pong))


class Echo(Module):
    sends = (Pong,)

    @handles(Ping)
    def echo(self, ping):
        self.send(Pong(draw=self.rng.random()))


class Counter(Echo):
    learns_in = ("training", "evaluation")

    def initial_weights(self):
        return {"count": np.zeros(1)}

    @handles(Ping)
    def echo(self, ping):
        self.weights["count"] += 1


def brain(memory=Echo, *, sets=(), lesions=(), **others):
    config = load_brain("rate").changed(sets=sets, lesions=lesions)
    return Brain(config, {"body": Source, "memory": memory, **others})


def ping(bus, times_ms=(0,)):
    source = bus.modules["body"]
    for time_ms in times_ms:
        source.wake(time_ms, lambda: source.send(Ping()))
    bus.run()
    return source.heard


@given(st.lists(st.integers(0, 1000), max_size=20), st.integers(0, 500), st.integers(0, 500))
def test_each_message_arrives_once_in_order_after_its_latency(times, out, back):
    sent = []
    sets = [f"body->memory.latency_ms={out}", f"memory.latency_ms={back}"]
    heard = ping(brain(sets=sets).start((0,), tap=sent.append), times)

    assert [at for at, _ in heard] == [time + out + back for time in sorted(times)]
    assert [message.id for message in sent] == list(range(2 * len(times)))
    for _, pong in heard:
        (cause,) = pong.causes
        assert (type(sent[cause]), sent[cause].time_ms) == (Ping, pong.time_ms - out)


def test_the_bus_stops_at_the_time_asked_for():
    bus = brain().start((0,))
    bus.modules["body"].send(Ping())
    bus.run(44)
    assert bus.modules["body"].heard == []
    bus.run(46)
    assert len(bus.modules["body"].heard) == 1


def test_a_sent_message_and_its_arrays_cannot_be_changed():
    message = brain().start((0,)).modules["body"].send(Ping(data=np.zeros(2)))
    with pytest.raises(dataclasses.FrozenInstanceError):
        message.data = None
    with pytest.raises(ValueError, match="read-only"):
        message.data[0] = 1


def test_another_module_does_not_disturb_a_random_stream():
    def draws(seed, **others):
        heard = ping(brain(**others).start((seed,)), range(3))
        return [pong.draw for _, pong in heard if pong.sender == "memory"]

    assert draws(1) == draws(1, fovea=Echo) != draws(2)


@pytest.mark.parametrize("change", [{"lesions": ["memory"]}, {"sets": ["body->memory.cut=true"]}])
def test_nothing_crosses_a_lesion_or_a_cut(change):
    assert len(ping(brain().start((0,)))) == 1
    assert ping(brain(**change).start((0,))) == []


def test_an_input_that_nobody_feeds_is_refused():
    with pytest.raises(InputError, match=r'\[body\]: nothing feeds its input "Pong"'):
        Brain(load_brain("rate"), {"body": Source})


def test_weights_change_in_their_own_phase_and_never_in_evaluation():
    counting = brain(Counter)
    ping(counting.start((0,), "training"))
    for phase in ("pretraining", "evaluation"):
        with pytest.raises(ModuleError, match=r"(?s)memory \(Counter\).*at 40.0 ms.*Ping"):
            ping(counting.start((0,), phase))
    assert counting.learned["memory"].weights["count"] == 1


def test_a_module_that_lifts_the_write_guard_changes_nothing_lasting():
    counting = brain(Counter)
    count = counting.start((0,), "evaluation").modules["memory"].weights["count"]
    count.flags.writeable = True
    count += 1
    assert counting.learned["memory"].weights["count"] == 0
