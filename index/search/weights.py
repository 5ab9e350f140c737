"""The one set of numbers that ranks every kind of history. docs/search.md explains them."""

from typing import NamedTuple

import numpy as np

from index.inverted.documents import CATEGORIES, TITLE


class Bm25(NamedTuple):
    k1: float
    b: float


MESSAGE = Bm25(k1=0.7, b=0.8)
SESSION = Bm25(k1=4.0, b=1.0)

# What one occurrence of a word counts as.
_KINDS = {"tool_call": 0.8, "tool_result": 0.35, "attachment": 0.6, "alternate": 0.6}
_TITLE = 2.0
# A model's long answer says little per word: its counts and length shrink towards this length.
REPLY_WORDS = 60
REPLY_FLOOR = 0.07

# A word in a message one or two away, against one in the message itself.
NEIGHBOURS = np.array([0.3, 0.6, 1, 0.6, 0.3], np.float32)
# Two query words this close make a pair, which counts double in the query's own order.
PAIR_DISTANCE = 6
PAIR_K1 = 0.3
PAIRS = 1.1

# The best message scores 1; these are added to it.
WHOLE_SESSION = 0.7
NAMED_DATE = 1.2
NAMED_DATE_FADE_SECONDS = 7 * 86400
# More than all the rest together, from three words on.
WORD_FOR_WORD = 3.0
TWO_WORDS = 0.7
# A factor that decides a close race, and no more.
OWN_PROJECT = 1.03

CATEGORY_WEIGHTS = np.array([*(_KINDS.get(kind, 1) for kind, _ in CATEGORIES), _TITLE], np.float32)
IS_REPLY = np.zeros(TITLE + 1, bool)
IS_REPLY[[CATEGORIES[kind, "assistant"] for kind in ("text", "thinking", "alternate")]] = True
