import pytest

from wbmind import InputError
from wbmind.architecture.config import brain_names
from wbmind.experiments.assembly import configure

SLOW = 'extends = "rate"\n\n[memory]\nlatency_ms = 30\n\n[connections."fovea->rules"]\ncut = true\n'


@pytest.mark.parametrize("name", brain_names())
def test_every_built_in_brain_loads(name):
    assert {"memory", "rules", "selection"} <= set(configure(name).slots)


@pytest.mark.parametrize("saved", [SLOW, "\ufeff" + SLOW.replace("\n", "\r\n\r\n")])
def test_a_file_changes_only_what_it_names(tmp_path, saved):
    path = tmp_path / "très lent.toml"
    path.write_bytes(saved.encode())
    config = configure(str(path))
    assert config.latency_ms("memory", "rules") == 30
    assert config.latency_ms("fovea", "rules") is None
    assert config.slots["fovea"] == configure().slots["fovea"]


def test_a_swap_drops_the_old_parameters_and_keeps_the_latency():
    before = configure(sets=["memory.capacity=3", "memory.latency_ms=9"])
    memory = configure(before, swaps=["memory=exact"]).slots["memory"]
    assert (memory.module, memory.latency_ms, memory.params) == ("exact", 9, {})


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"brain": "rat"}, 'Did you mean "rate"'),
        ({"lesions": ["memroy"]}, 'Did you mean "memory"'),
        ({"swaps": ["memory=exatc"]}, 'Did you mean "exact"'),
        ({"swaps": ["memory"]}, "write SLOT=NAME"),
        ({"swaps": ["memory=absent.py:Mine"]}, "absent.py: cannot be read"),
        ({"sets": ["memory.capacty=3"]}, 'Did you mean "capacity"'),
        ({"sets": ["memory.capacity=many"]}, "capacity: got 'many'"),
        ({"swaps": ["rules=meta-rl"], "sets": ["rules.lapse=0.1"]}, 'unknown key "lapse"'),
        ({"sets": ["capacity=3"]}, "write SLOT.KEY=VALUE"),
        ({"sets": ["rules->memry.cut=true"]}, 'Did you mean "memory"'),
    ],
)
def test_a_bad_flag_names_the_cause(flags, words):
    with pytest.raises(InputError, match=words):
        configure(**flags)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('extends = "rate"\n[memory]\nlatency_ms = -5', r"\[memory\], latency_ms: got -5"),
        ("[memory\n", "not valid TOML.*line 1"),
        ("[memroy]\n", 'Did you mean "memory"'),
        ("memory = 3", "must be a table"),
        ("[memory]\n", '"module" is missing'),
        ('extends = "bad.toml"', "loops"),
        ("format_version = 2", "this wbmind reads 1"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 2_000_000, "limit of 1 MB"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, words):
    path = tmp_path / "bad.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=f"bad.toml.*{words}"):
        configure(str(path))


def test_a_brain_saved_by_a_person_reads_as_a_clean_one(tmp_path):
    clean, messy = tmp_path / "clean.toml", tmp_path / "mon cerveau é.TOML"
    clean.write_text('extends = "rate"\n[memory]\nmodule = "exact"\n')
    messy.write_bytes(b'\xef\xbb\xbfExtends = "RATE"\r\n\r\n[Memory]\r\nmodule = "Exact"\r\n')
    assert configure(str(messy)).slots == configure(str(clean)).slots != configure().slots
    messy.write_text('extends = "rate"\n[memory]\n[Memory]\n')
    with pytest.raises(InputError, match='gives "memory" twice'):
        configure(str(messy))
