"""Writes stories in the manner of ToMi and of Hi-ToM, as records of their JSON formats.

The keys come from the tracker, which is told each container's room and shares no code with the
agent. Only questions that have an answer are asked.
"""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

from wbmind.environment.tomi.tracker import World

_PEOPLE = ("Ada", "Björn", "Chidi", "Dara", "Emre", "Fumi", "Gil", "Hana", "Jean-Luc", "O'Neil")
_ROOMS = ("shed", "porch", "TV_room", "pantry", "closet", "loft")
_THINGS = ("key", "pear", "t-shirt", "coin", "whistle", "sweet_pea")
_CONTAINERS = ("tin", "jar", "pantry", "closet", "red_urn", "pail", "trunk")  # two are rooms too

Record = dict[str, Any]


def short_stories(n: int, seed: int = 0, *, open_containers: bool = True) -> Iterator[Record]:
    """One placement and one move, with bystanders and stated rooms. Orders 0 to 2, in turn."""
    rng = Random(seed)
    for index in range(n):
        world = World(rng.sample(_PEOPLE, 4), open_containers=open_containers)
        thing = rng.choice(_THINGS)
        containers = rng.sample(_CONTAINERS, 2)
        story = list(_with_asides(_short_story(world, thing, containers, rng), world, rng))
        asked = _tomi_question(index, world, thing, containers[0], rng.sample(world.people[:2], 2))
        yield _record(story, *asked) | {"containers": sorted(containers)}


def _short_story(world: World, thing: str, containers: list[str], rng: Random) -> Iterator[str]:
    mover, other, *bystanders = world.people
    (room, elsewhere), (first, second) = rng.sample(_ROOMS, 2), containers

    def come_or_go(who: str, to: str) -> str:
        if who in world.rooms:
            return _exit(world, who)
        world.enter([who], to)
        return f"{who} {rng.choice(('entered', 'entered', 'is in'))} the {to}."

    def wander(people: list[str], most: int) -> Iterator[str]:
        for who in rng.choices(people, k=rng.randint(0, most)):
            yield come_or_go(who, rng.choice((room, elsewhere)))

    for who in rng.sample((mover, other), 2):
        yield from wander(bystanders, 1)
        yield come_or_go(who, room)
    yield from wander(bystanders, 1)
    world.place(first, room)
    yield f"The {thing} is in the {first}.\nThe {first} is in the {room}."
    yield from wander([other, other, *bystanders], 3)
    world.show(second)
    yield f"{mover} moved the {thing} to the {second}.\nThe {second} is in the {room}."
    yield from wander([mover, other, other, *bystanders], 4)


def roaming_stories(n: int, seed: int = 0) -> Iterator[Record]:
    """All see the thing placed, then move it, leave and come back. Orders 0 to 2, in turn.

    Six containers are on offer, so that a guess is right one time in six.
    """
    rng, containers = Random(seed), _CONTAINERS[:6]
    for index in range(n):
        world, thing = World(rng.sample(_PEOPLE[:8], 3)), rng.choice(_THINGS[:5])
        first = rng.choice(containers)
        story = list(_roaming_story(world, thing, first, containers, rng))
        asked = _tomi_question(index, world, thing, first, rng.sample(world.people, 2))
        yield _record(story, *asked) | {"containers": list(containers)}


def _roaming_story(
    world: World, thing: str, first: str, containers: Sequence[str], rng: Random
) -> Iterator[str]:
    room, elsewhere = rng.sample(_ROOMS[:5], 2)
    for who in world.people:
        world.enter([who], room)
        yield f"{who} entered the {room}."
    world.place(first, room)
    yield f"The {thing} is in the {first}."
    for _ in range(rng.randint(3, 8)):
        who = rng.choice(world.people)
        if who not in world.rooms:
            world.enter([who], rng.choice((room, elsewhere)))
            yield f"{who} entered the {world.rooms[who]}."
        elif world.rooms[who] == room and rng.random() < 0.5:
            world.show(rng.choice([other for other in containers if other != world.container]))
            yield f"{who} moved the {thing} to the {world.container}."
        else:
            yield _exit(world, who)


def _exit(world: World, who: str) -> str:
    room = world.rooms[who]
    world.exit(who)
    return f"{who} exited the {room}."


def _tomi_question(
    index: int, world: World, thing: str, first: str, minds: Sequence[str]
) -> tuple[str, str | None]:
    """Memory, reality, first order and second order in turn, each with its key."""
    one, other = minds
    return (
        (f"Where was the {thing} at the beginning?", first),
        (f"Where is the {thing} really?", world.container),
        (f"Where will {one} look for the {thing}?", world.belief((one,))),
        (
            f"Where does {one} think that {other} searches for the {thing}?",
            world.belief((one, other)),
        ),
    )[index % 4]


def long_stories(n: int, seed: int = 0) -> Iterator[Record]:
    """One to three chapters with five people, half with talk and lies. Orders 0 to 4, in turn."""
    rng = Random(seed)
    for index in range(n):
        people, things = rng.sample(_PEOPLE, 5), rng.sample(_THINGS, 3)
        rooms = rng.sample(_ROOMS, 2)
        worlds = {thing: World(people) for thing in things}
        homes = dict(zip(things, (*rooms, rooms[0]), strict=True))
        talk, length, story = rng.random() < 0.5, rng.randint(1, 3), list[str]()
        for chapter in range(length):
            thing = rng.choice(things) if chapter else things[0]
            group = rng.sample(people, rng.randint(3, 4) if chapter else 5)
            story += _chapter(worlds, thing, homes[thing], group, rng)
            if talk:
                story += _talk(worlds[thing], thing, group, rng)
        world, chain = worlds[things[0]], tuple(rng.sample(people, index % 5))
        answer = world.belief(chain) if chain else world.container
        told = list(_with_asides(story, world, rng))
        yield _record(told, _hitom_question(things[0], chain), answer) | {
            "choices": ", ".join(f"{chr(65 + i)}. {name}" for i, name in enumerate(_CONTAINERS)),
            "deception": talk,
            "story_length": length,
        }


def _chapter(
    worlds: dict[str, World], thing: str, room: str, group: list[str], rng: Random
) -> Iterator[str]:
    def gather(where: str) -> str:
        for each in worlds.values():
            each.enter(group, where)
        return f"{', '.join(group[:-1])} and {group[-1]} entered the {where}."

    yield gather(room)
    world = worlds[thing]
    world.place(world.container or rng.choice(_CONTAINERS), room)
    yield f"The {thing} is in the {world.container}."
    for who in group:
        if rng.random() < 0.5:
            world.show(rng.choice(_CONTAINERS))
            yield f"{who} moved the {thing} to the {world.container}."
        else:
            yield f"{who} made no movements and stayed in the {room} for 1 minute."
        for each in worlds.values():
            each.exit(who)
        yield f"{who} exited the {room}."
    yield gather("waiting_room")


def _talk(world: World, thing: str, group: list[str], rng: Random) -> Iterator[str]:
    for speaker in rng.sample(group, 2):
        container = rng.choice(_CONTAINERS)
        if rng.random() < 0.5:
            world.claim(speaker, container)
            yield f"{speaker} publicly claimed that {thing} is in the {container}."
        else:
            hearer = rng.choice([who for who in world.people if who != speaker])
            world.claim(speaker, container, hearer)
            yield f"{speaker} privately told {hearer} that the {thing} is in the {container}."


def _hitom_question(thing: str, chain: tuple[str, ...]) -> str:
    if not chain:
        return f"Where is the {thing} really?"
    inner = "".join(f" {who} thinks" for who in chain[1:])
    return f"Where does {chain[0]} {'think' if inner else 'really think'}{inner} the {thing} is?"


def _with_asides(story: Iterable[str], world: World, rng: Random) -> Iterator[str]:
    for passage in story:
        yield from passage.splitlines()
        if rng.random() < 0.1:
            verb = rng.choice(("likes the", "hates the", "saw a", "lost his"))
            yield f"{rng.choice(world.people)} {verb} {rng.choice(_THINGS + _ROOMS)}."


def _record(story: list[str], question: str, answer: str | None) -> Record:
    numbered = (f"{number} {text}" for number, text in enumerate(story, start=1))
    return {"story": "\n".join(numbered), "question": question, "answer": answer}
