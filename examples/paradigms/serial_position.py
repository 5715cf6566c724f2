"""Serial position: six letters, one after another, then a probe of one place in the list.

Usage: python serial_position.py [BRAIN]
"""

import sys
from statistics import fmean

from wbmind import Subject

LETTERS = list("BCDFGHJKLMNPQRSTVWXZ")
LENGTH = 6
TRIALS = 200


def is_recalled(subject, probed):
    """One trial: each letter is shown for 200 ms, with a gap of 100 ms."""
    letters = subject.rng.choice(LETTERS, LENGTH, replace=False).tolist()
    for position, letter in enumerate(letters, start=1):
        subject.show({f"position {position}": letter}, duration_ms=200)
        subject.wait(100)
    subject.wait(500)
    recalled = subject.recall(f"position {probed}")
    subject.clear()
    subject.wait(900)
    return recalled == letters[probed - 1]


def recall_curve(brain):
    """The share of letters recalled, by position in the list."""
    subject = Subject(brain, seed=0)
    positions = range(1, LENGTH + 1)
    return {n: fmean(is_recalled(subject, n) for _ in range(TRIALS)) for n in positions}


if __name__ == "__main__":
    print("position  recalled")
    for position, share in recall_curve(sys.argv[1] if sys.argv[1:] else "human").items():
        print(f"{position:>8}  {share:>8.2f}")
