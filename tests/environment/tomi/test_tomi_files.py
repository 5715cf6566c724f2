"""Stories in their three formats, and what is said of a faulty one."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wbmind import InputError
from wbmind.environment.tomi.faults import label_fault
from wbmind.environment.tomi.grammar import (
    MAX_ORDER,
    Event,
    Question,
    parse_event,
    parse_item,
    parse_question,
)
from wbmind.environment.tomi.readers import MAX_SENTENCES, read_items

STORY = [
    "Ana entered the shed.",
    "Bo entered the shed.",
    "The key is in the red_tin.",
    "Bo exited the shed.",
    "Ana moved the key to the blue_jar.",
]
QUESTION = "Where will Bo look for the key?"
NUMBERED = "".join(f"{number} {text}\n" for number, text in enumerate(STORY, start=1))
PUBLISHED = f"{NUMBERED}6 {QUESTION}\tred_tin\t1\n"
RECORD = {"story": NUMBERED, "question": QUESTION, "answer": "red_tin"}
INSTRUCTED = RECORD | {"story": f"Read this story. Then answer.\n{NUMBERED}\n***\n"}

names = st.text(st.characters(categories=("L", "N"), include_characters="_-'"), min_size=1).filter(
    lambda name: name.lower() not in ("the", "and", "that", "thinks")
)


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return [(*parse_item(item), item.expected) for item in read_items(tmp_path / name)]


@given(st.lists(names, min_size=2, max_size=5), names, names)
def test_any_word_can_be_a_name(people, thing, place):
    first, second, *_ = people
    for text, event in {
        f"{', '.join(people[:-1])} and {people[-1]} entered the {place}.": ("enter", people, ""),
        f"{first} is in the {place}.": ("enter", [first], ""),
        f"{first} exited the {place}.": ("exit", [first], ""),
        f"The {thing} is in the {place}.": ("is_in", [], thing),
        f"{first} moved the {thing} to the {place}.": ("move", [first], thing),
        f"{first} publicly claimed that {thing} is in the {place}.": ("claim", [first], thing),
        f"{first} privately told {second} that the {thing} is in the {place}.": (
            "tell",
            [first, second],
            thing,
        ),
    }.items():
        assert parse_event(text) == Event(event[0], tuple(event[1]), event[2], place)
    inner = " ".join(f"{who} thinks" for who in people[1:])
    asked = parse_question(f"Where does {first} think {inner} the {thing} is?")
    assert asked == Question(thing, tuple(people))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("windows é.txt", "\ufeff" + PUBLISHED.replace("\n", " \r\n\r\n")),
        ("bare.txt", "\n".join([*STORY, f"{QUESTION}\tred_tin"])),
        ("paragraph.txt", " ".join([*STORY, f"{QUESTION} \t red_tin"])),
        ("dotted.txt", PUBLISHED.replace("1 Ana", "1. Ana").replace("shed.", "shed")),
        ("case.txt", PUBLISHED.replace("Bo exited the shed", "bo EXITED the Shed")),
        ("corrected.jsonl", json.dumps(RECORD | {"containers": ["blue_jar", "red_tin"]})),
        ("listed.JSONL", json.dumps(RECORD | {"story": STORY})),
        ("paragraph.jsonl", json.dumps(RECORD | {"story": " ".join(STORY)})),
        ("hitom.json", json.dumps({"data": [INSTRUCTED | {"choices": "A. x, B. red_tin"}]})),
        ("list.json", json.dumps([RECORD], indent=2)),
    ],
)
def test_every_way_of_writing_an_item_reads_the_same(tmp_path, name, text):
    assert read(tmp_path, name, text) == read(tmp_path, "published.txt", PUBLISHED)


def test_a_story_goes_on_after_a_question_only_if_its_numbers_do(tmp_path):
    more = f"7 Where is the key?\n8 Bo entered the shed.\n9 {QUESTION}\n"
    items = read(tmp_path, "s.txt", f"{PUBLISHED}{more}{STORY[2]}\n{QUESTION}\t\n{PUBLISHED}")
    assert [(len(events), key) for _, events, key in items] == [
        (5, "red_tin"),
        (5, None),
        (6, None),
        (1, None),
        (5, "red_tin"),
    ]


def test_a_trace_gives_the_types_and_must_match_its_text(tmp_path):
    trace, line = tmp_path / "s.trace", "enter_agent_0,first_order_1_tom,false_belief\n"
    trace.write_text(line)
    read(tmp_path, "s.txt", PUBLISHED)
    (item,) = read_items(tmp_path / "s.txt")
    assert item.tags == {"question_type": "first_order_1_tom", "story_type": "false_belief"}
    with pytest.raises(InputError, match=r"s\.trace: has no line for question 2"):
        read(tmp_path, "s.txt", PUBLISHED * 2)
    trace.write_text(line * 2)
    with pytest.raises(InputError, match=r"s\.trace, line 2: has no question"):
        read(tmp_path, "s.txt", PUBLISHED)


FAULTS = [
    ("s.txt", PUBLISHED.replace("Bo exited", "Bo fled"), 'line 4: .*"Bo fled the shed."'),
    ("s.txt", PUBLISHED.replace("red_tin.", "red tin."), "line 3: .*one word for each name"),
    ("s.txt", PUBLISHED.replace("Where will", "Why will"), "line 6: cannot parse the question"),
    ("s.txt", PUBLISHED.replace("\t", "  "), "line 6: .*tab before a key"),
    ("s.txt", NUMBERED, "line 5: .*without a question"),
    ("s.txt", NUMBERED + PUBLISHED, "line 6: .*had no question"),
    ("s.txt", QUESTION, "line 1: .*no story"),
    ("s.txt", "\n", "holds no questions"),
    ("s.txt", f"{NUMBERED}Where does A think{' B thinks' * MAX_ORDER} the key is?", "nested past"),
    ("s.txt", f"{STORY[0]}\n" * (MAX_SENTENCES + 1), "past the limit of 10,000 sentences"),
    ("s.txt", "Ana and " * 1000, "line 1: .*2,000 characters"),
    ("s.jsonl", '\n{"story": "1 Ana entered the shed."}', 'line 2: "question" is missing'),
    ("s.jsonl", json.dumps(RECORD | {"story": None}), "line 1, story: got None"),
    ("s.jsonl", json.dumps(RECORD | {"story": NUMBERED + "Ana sang."}), "line 1, story line 6"),
    ("s.json", json.dumps({"data": [RECORD, 7]}), "item 2: must be an object"),
    ("s.json", "[" * 100_000, "not valid JSON"),
]


@pytest.mark.parametrize(("name", "text", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_reported_with_its_place(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    ("ending", "minds", "kind"),
    [
        (["Cy entered the shed."], ("Ana", "Bo"), "bystander"),
        (["Ana exited the shed.", "Bo entered the shed."], ("Ana", "Bo"), "unseen return"),
        (["Ana exited the shed.", "Bo entered the shed."], ("Bo", "Ana"), "undetermined"),
        (["Cy entered the loft."], ("Ana", "Bo"), "unexplained"),
        (["Cy entered the shed.", "Bo entered the shed."], ("Ana", "Bo"), "unexplained"),
        (["Cy entered the shed."], ("Bo",), "unexplained"),
    ],
)
def test_only_the_known_faults_of_the_labels_are_named(ending, minds, kind):
    events = [parse_event(text) for text in STORY + ending]
    assert label_fault(Question("key", minds), events, "blue_jar", "red_tin") == kind
    assert label_fault(Question("key", minds), events, "blue_jar", "shed") == "unexplained"
