"""More tasks for `selection=gating`, each written against the public `wbmind.Task` alone."""

import numpy as np

import wbmind


class ThreeBackColour(wbmind.Task):
    """3-back on colour, while the shape varies and does not matter. New colours in evaluation."""

    responses = ("yes", "no")

    def play(self, session):
        rng, shown = session.rng, []
        colours = [f"{session.training} {n}" for n in range(5)]
        for _ in range(40):
            repeats = len(shown) >= 3 and rng.random() < 0.25
            colour = shown[-3] if repeats else rng.choice(colours)
            same = len(shown) >= 3 and colour == shown[-3]
            kind = "target" if same else "lure" if colour in shown[-4:] else "other"
            item = {"colour": colour, "shape": rng.choice(["bar", "dot", "ring"])}
            session.ask(item, answer="yes" if same else "no", kind=kind)
            shown.append(colour)


class FourBack(wbmind.Task):
    """4-back on a place."""

    responses = ("yes", "no")

    def play(self, session):
        rng, shown = session.rng, []
        for _ in range(40):
            place = shown[-4] if len(shown) >= 4 and rng.random() < 0.25 else int(rng.integers(6))
            same = len(shown) >= 4 and place == shown[-4]
            kind = "target" if same else "lure" if place in shown[-5:] else "other"
            session.ask(
                {"mark": "square", "place": place}, answer="yes" if same else "no", kind=kind
            )
            shown.append(place)


class ReferenceBack(wbmind.Task):
    """Is this the letter that was last shown in a red frame? New letters in evaluation."""

    responses = ("same", "different")

    def play(self, session):
        rng = session.rng
        letters = list("ABCD" if session.training else "WXYZ")
        reference = before = rng.choice(letters)
        session.show({"glyph": reference, "frame": "red"})
        for _ in range(50):
            letter = reference if rng.random() < 0.3 else rng.choice(letters)
            frame = rng.choice(["red", "blue"], p=[0.3, 0.7])
            answer = "same" if letter == reference else "different"
            kind = f"{frame}, {'repeat' if letter == before else 'change'}"
            session.ask({"glyph": letter, "frame": frame}, answer=answer, kind=kind)
            reference, before = letter if frame == "red" else reference, letter


class CuedSwitching(wbmind.Task):
    """A cue, shown once for a run of digits, says whether to judge parity or size."""

    responses = ("left", "right")

    def play(self, session):
        rng = session.rng
        for cue in rng.choice(["parity", "size"], 12):
            session.show({"cue": cue})
            for at, digit in enumerate(rng.choice([1, 2, 3, 4, 6, 7, 8, 9], rng.integers(1, 7))):
                left = {"parity": digit % 2 == 1, "size": digit < 5}
                kind = f"{'late' if at > 2 else 'early'}, {len(set(left.values()))} answers"
                session.ask({"digit": digit}, answer="left" if left[cue] else "right", kind=kind)


class PickTheSample(wbmind.Task):
    """After distractors, pick the sample from three objects. New objects in evaluation."""

    def play(self, session):
        rng = session.rng
        for _ in range(15):
            sample, *others = rng.permutation([f"{session.training} {n}" for n in range(9)])
            session.new_trial()
            for each in (sample, *others[: (count := rng.integers(1, 6))]):
                session.show({"thing": each})
            choices = list(rng.permutation([sample, others[rng.integers(count)], others[-1]]))
            items = [{"thing": each} for each in choices]
            session.ask(*items, answer=choices.index(sample), kind="long" if count > 2 else "short")


class TwoStores(wbmind.Task):
    """Store-ignore-recall with two stores, whose signals come in any order."""

    responses = ("p", "q", "r")

    def play(self, session):
        rng, held = session.rng, {}
        for _ in range(60):
            signals = ["skip", *(f"get {n}" if n in held else f"put {n}" for n in "12")]
            signal, tone = rng.choice(signals), rng.choice(self.responses)
            if signal.startswith("get"):
                session.ask({"sign": signal}, answer=held.pop(signal[-1]), kind=signal)
            else:
                held |= {signal[-1]: tone} if signal != "skip" else {}
                session.show({"sign": signal, "tone": tone})


class KeepTrack(wbmind.Task):
    """Name the latest word of the category that is asked for, of three."""

    WORDS = (("metal", ("tin", "lead")), ("fruit", ("fig", "plum")), ("beast", ("ox", "elk")))
    responses = tuple(word for _, words in WORDS for word in words)

    def play(self, session):
        rng = session.rng
        for _ in range(10):
            session.new_trial()
            latest = {}
            for at, which in enumerate(rng.integers(3, size=8)):
                category, words = self.WORDS[which]
                latest[category] = rng.choice(words), 8 - at
                session.show({"category": category, "word": latest[category][0]})
            word, ago = latest[asked := rng.choice(list(latest))]
            session.ask({"which": asked}, answer=word, kind="old" if ago > 3 else "recent")


class NestedCues(wbmind.Task):
    """1-2-AX with three contexts and a distractor. Only the probes are asked."""

    responses = ("go", "stay")
    TARGETS = (("sun", "km"), ("moon", "lm"), ("star", "ln"))

    def play(self, session):
        rng = session.rng
        for context, target in (self.TARGETS[at] for at in rng.integers(3, size=10)):
            session.show({"sign": context})
            for _ in range(rng.integers(1, 5)):
                pair = target if rng.random() < 0.3 else rng.choice(["km", "kn", "lm", "ln"])
                session.show({"sign": pair[0]})
                if rng.random() < 0.5:
                    session.show({"sign": "blot"})
                answer = "go" if pair == target else "stay"
                session.ask({"sign": pair[1]}, answer=answer, kind=f"{context} {pair}")


class TutoredCpt(wbmind.Task):
    """AX-CPT with distractors, trained by demonstrations alone."""

    responses = ("press", "withhold")

    def play(self, session):
        rng = session.rng
        for cue, probe in zip(rng.choice(["7", "8"], 25), rng.choice(["@", "#"], 25), strict=True):
            session.show({"ink": "red", "mark": cue})
            for mark in rng.choice(list("123"), rng.integers(5)):
                session.show({"ink": "white", "mark": mark})
            item = {"ink": "red", "mark": probe}
            answer = "press" if cue + probe == "7@" else "withhold"
            if session.training:
                session.demonstrate(item, answer=answer)
            else:
                session.ask(item, answer=answer, feedback=False, kind=cue + probe)


class PaidInPoints(wbmind.Task):
    """Delayed response, away from the cue if it is green: ten points or none, and no penalty."""

    responses = ("north", "east", "south", "west")

    def play(self, session):
        rng = session.rng
        for _ in range(20):
            side, colour = int(rng.integers(4)), rng.choice(["green", "grey"])
            session.show({"angle": wbmind.Angle(90 * side), "colour": colour})
            for _ in range(rng.integers(1, 6)):
                session.show({"fixation": True})
            answer = self.responses[(side + 2 * (colour == "green")) % 4]
            outcome = session.ask({"fixation": False}, answer=answer, feedback=False, kind=colour)
            session.reward(10 * outcome.correct)


class Alternation(wbmind.Task):
    """Delayed alternation: take the side that was not taken last time."""

    responses = ("left", "right")

    def play(self, session):
        taken = session.ask({"doors": "open"}, answer=None).response
        for _ in range(30):
            session.show({"doors": "shut"})
            answer = "left" if taken == "right" else "right"
            taken = session.ask({"doors": "open"}, answer=answer).response or taken


class Flutter(wbmind.Task):
    """Is the second of two vibrations the faster? The rates are drawn from a continuum."""

    responses = ("faster", "slower")

    def play(self, session):
        rng = session.rng
        for _ in range(20):
            session.new_trial()
            first = rng.uniform(10, 34)
            session.show({"hz": first})
            for _ in range(rng.integers(4)):
                session.show({"beep": True})
            second = first + rng.choice([-1, 1]) * rng.uniform(4, 8)
            session.ask({"hz": second}, answer="faster" if second > first else "slower")


class Abba(wbmind.Task):
    """Respond when the sample comes again, and not when a distractor does. New items after."""

    responses = ("release", "hold")

    def play(self, session):
        rng = session.rng
        for _ in range(12):
            session.new_trial()
            sample, *others = rng.permutation([f"{session.training} {n}" for n in range(10)])
            session.show({"picture": sample})
            seen = []
            for picture in rng.choice(others[:3], rng.integers(6)):
                kind = "repeat" if picture in seen else "new"
                session.ask({"picture": picture}, answer="hold", kind=kind)
                seen.append(picture)
            kind = "late" if len(seen) > 2 else "early"
            session.ask({"picture": sample}, answer="release", kind=kind)


class RetroCue(wbmind.Task):
    """Two samples, then a cue for which of them the probe is to be compared with."""

    responses = ("match", "differ")

    def play(self, session):
        rng = session.rng
        for _ in range(20):
            session.new_trial()
            faces = rng.permutation([f"{session.training} {n}" for n in range(8)])
            cued, kind = rng.integers(2), rng.choice(["cued", "cued", "uncued", "new"])
            for face in faces[:2]:
                session.show({"face": face})
            session.show({"cue": ["first", "second"][cued]})
            probe = faces[{"cued": cued, "uncued": 1 - cued, "new": 2}[kind]]
            session.ask({"face": probe}, answer="match" if kind == "cued" else "differ", kind=kind)


class Sternberg(wbmind.Task):
    """Was the probe among the two to five words of this list?"""

    responses = ("old", "new")

    def play(self, session):
        rng = session.rng
        for _ in range(15):
            session.new_trial()
            words = rng.permutation([f"{session.training} {n}" for n in range(12)])
            for word in words[: (size := rng.integers(2, 6))]:
                session.show({"word": word})
            at = rng.integers(size) if rng.random() < 0.5 else size
            answer = "old" if at < size else "new"
            session.ask({"word": words[at]}, answer=answer, kind=f"{size - at} back")


class VectorMatch(wbmind.Task):
    """Non-match to sample on patterns that never come twice, with distractors of the same kind."""

    responses = ("novel", "familiar")

    def play(self, session):
        rng = session.rng
        for _ in range(15):
            patterns = rng.normal(size=(7, 24))
            session.show({"pattern": patterns[0], "border": True})
            for pattern in patterns[1 : 1 + (count := rng.integers(1, 6))]:
                session.show({"pattern": pattern, "border": False})
            kind = rng.choice(["sample", "sample", "lure", "new"])
            probe = patterns[{"sample": 0, "lure": rng.integers(count) + 1, "new": 6}[kind]]
            answer = "familiar" if kind == "sample" else "novel"
            session.ask({"pattern": probe + rng.normal(0, 0.05, 24)}, answer=answer, kind=kind)


class PairedAssociates(wbmind.Task):
    """Does the second odour go with the first? Other odours come between."""

    responses = ("lick", "wait")

    def play(self, session):
        rng = session.rng
        for _ in range(20):
            first, goes = rng.integers(4), rng.random() < 0.5
            session.show({"odour": f"S{first}"})
            for other in rng.integers(6, size=rng.integers(5)):
                session.show({"odour": f"D{other}"})
            second = (first + (0 if goes else rng.integers(1, 4))) % 4
            session.ask({"odour": f"T{second}"}, answer="lick" if goes else "wait", kind=first)


class DualTwoBack(wbmind.Task):
    """2-back on a letter and on a position at once."""

    responses = ("neither", "letter", "position", "both")

    def play(self, session):
        rng, shown = session.rng, []
        for _ in range(40):
            now = rng.integers(5, size=2)
            if len(shown) >= 2:
                now = np.where(rng.random(2) < 0.25, shown[-2], now)
            same = now == shown[-2] if len(shown) >= 2 else (0, 0)
            item = {
                "letter": ("bcdfg" if session.training else "klmnp")[now[0]],
                "position": now[1],
            }
            session.ask(item, answer=self.responses[same[0] + 2 * same[1]])
            shown.append(now)


class PaintedOneTwoAx(wbmind.Task):
    """1-2-AX with distractors, in a colour and a font that vary and do not matter."""

    responses = ("R", "L")

    def play(self, session):
        rng = session.rng

        def ask(char, answer, kind):
            look = {"hue": rng.choice(["red", "tan", "sky"]), "bold": rng.random() < 0.5}
            session.ask({"char": char} | look, answer=answer, kind=kind)

        for digit in rng.choice([3, 4], 10):
            ask(digit, "L", "context")
            for pair in rng.choice(["PU", "QV", "PV", "QU"], rng.integers(1, 5)):
                ask(pair[0], "L", "cue")
                if rng.random() < 0.3:
                    ask("#", "L", "filler")
                ask(pair[1], "R" if pair == {3: "PU", 4: "QV"}[digit] else "L", f"{digit}{pair}")


class LongIgnore(wbmind.Task):
    """Name the last of eight digits to be underlined, after up to twelve that were not."""

    responses = tuple(range(8))

    def play(self, session):
        rng = session.rng
        for kept in rng.integers(8, size=12):
            session.show({"digit": kept, "underlined": True, "size": rng.choice(["S", "L"])})
            for digit in rng.integers(8, size=(count := rng.integers(13))):
                session.show({"digit": digit, "underlined": False, "size": rng.choice(["S", "L"])})
            session.ask({"prompt": "?"}, answer=kept, kind="late" if count > 5 else "soon")


class CuedDimension(wbmind.Task):
    """A cue says whether the probe is to match the sample in colour or in shape."""

    responses = ("yes", "no")

    def play(self, session):
        rng = session.rng

        def thing(values):
            return {
                "colour": f"c{values[0]}{session.training}",
                "shape": f"s{values[1]}{session.training}",
            }

        for which in rng.integers(2, size=20):
            sample, same = rng.integers(5, size=2), rng.random(2) < 0.5
            session.show({"attend": ["colour", "shape"][which]})
            session.show(thing(sample))
            for _ in range(rng.integers(4)):
                session.show({"mask": int(rng.integers(4))})
            probe = np.where(same, sample, (sample + rng.integers(1, 5, size=2)) % 5)
            kind = "agree" if same[0] == same[1] else "conflict"
            session.ask(thing(probe), answer="yes" if same[which] else "no", kind=kind)


class RareCue(wbmind.Task):
    """AX-CPT with mostly AX, among distractors that are cues and probes in another ink."""

    responses = ("target", "other")

    def play(self, session):
        rng = session.rng
        for kind in rng.choice(["AX", "AY", "BX", "BY"], 20, p=[0.7, 0.1, 0.1, 0.1]):
            cue = "A" if kind[0] == "A" else rng.choice(list("EPRS"))
            probe = "X" if kind[1] == "X" else rng.choice(list("FJMQ"))
            session.ask({"letter": cue, "ink": "red"}, answer="other", kind="cue")
            for letter in rng.choice(list("AXEFZ"), rng.integers(1, 4)):
                session.ask({"letter": letter, "ink": "white"}, answer="other", kind="distractor")
            answer = "target" if kind == "AX" else "other"
            session.ask({"letter": probe, "ink": "red"}, answer=answer, kind=kind)


class RunningMatch(wbmind.Task):
    """Match a colour with no break between trials, so "like some recent sample" is nearly right."""

    responses = ("same", "different")

    def play(self, session):
        rng = session.rng
        colours = [f"c{number}{session.training}" for number in range(5)]
        for _ in range(16):
            sample, *others = rng.choice(colours, rng.integers(2, 7))
            session.show({"phase": "sample", "colour": sample, "size": rng.choice(["S", "L"])})
            for other in others:
                session.show({"phase": "delay", "colour": other, "size": rng.choice(["S", "L"])})
            probe = sample if rng.random() < 0.4 else rng.choice(colours)
            session.ask(
                {"phase": "probe", "colour": probe, "size": rng.choice(["S", "L"])},
                answer="same" if probe == sample else "different",
                kind="in the delay" if probe in others else "not in the delay",
            )


TASKS = [task for task in wbmind.Task.__subclasses__() if task.__module__ == __name__]
