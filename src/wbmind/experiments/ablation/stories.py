"""Stories in ToMi's manner, so that a table needs no data set. The keys come from the tracker."""

from collections.abc import Iterator
from random import Random

from wbmind.environment.tomi.items import Item, Sentence
from wbmind.environment.tomi.tracker import World

PEOPLE = ("Ada", "Bram", "Chidi", "Dara", "Emre", "Fumi", "Gil", "Hana")
ROOMS = ("shed", "porch", "studio", "pantry", "loft")
THINGS = ("key", "pear", "scarf", "coin", "whistle")
CONTAINERS = ("tin", "jar", "satchel", "trunk", "urn", "pail")
EVENTS = (3, 8)  # the fewest and the most, once the thing has been placed


def generate(count: int, seed: int) -> Iterator[Item]:
    """Memory, reality, first-order and second-order questions in turn, each on a new story.

    Every container is on offer, so that a guess is right one time in six.
    """
    rng = Random(seed)
    for index in range(count):
        world, thing = World(rng.sample(PEOPLE, 3)), rng.choice(THINGS)
        first = rng.choice(CONTAINERS)
        story = list(_tell(world, thing, first, rng))
        one, other = rng.sample(world.people, 2)
        question, key = (
            (f"Where was the {thing} at the beginning?", first),
            (f"Where is the {thing} really?", world.container),
            (f"Where will {one} look for the {thing}?", world.belief((one,))),
            (
                f"Where does {one} think that {other} searches for the {thing}?",
                world.belief((one, other)),
            ),
        )[index % 4]
        sentences = [Sentence(*numbered) for numbered in enumerate((*story, question), start=1)]
        yield Item(str(index), tuple(sentences[:-1]), sentences[-1], key, CONTAINERS)


def _tell(world: World, thing: str, container: str, rng: Random) -> Iterator[str]:
    """All see the thing placed. Then they move it, leave, go elsewhere and come back."""
    room, elsewhere = rng.sample(ROOMS, 2)
    for who in world.people:
        world.enter([who], room)
        yield f"{who} entered the {room}."
    world.place(container, room)
    yield f"The {thing} is in the {container}."
    for _ in range(rng.randint(*EVENTS)):
        who = rng.choice(world.people)
        where = world.rooms.get(who)
        if where is None:
            world.enter([who], rng.choice((room, elsewhere)))
            yield f"{who} entered the {world.rooms[who]}."
        elif where == room and rng.random() < 0.5:
            world.show(rng.choice([other for other in CONTAINERS if other != world.container]))
            yield f"{who} moved the {thing} to the {world.container}."
        else:
            world.exit(who)
            yield f"{who} exited the {where}."
