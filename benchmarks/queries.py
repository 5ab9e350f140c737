"""Queries of each kind, drawn from a history's own prose so that they fit any history."""

import random
import re
from collections import Counter

from index.service import History
from index.text.stop_words import STOP_WORDS

CALLS = 30

Queries = dict[str, list[str]]


def draw_queries(seed: int) -> Queries:
    """From what is indexed. A kind is left out if the history has nothing of it."""
    rng, texts = random.Random(seed), []
    with History() as history:
        ids = history.session_ids()
        for session_id in rng.sample(ids, min(len(ids), 200)):
            messages = history.whole_session(session_id)[1][:400]
            texts += [each.content for each in messages if each.kind == "text"]
    runs = [
        run.lower().split() for text in texts for run in re.findall(r"\b(?:[A-Za-z]+ ){8}", text)
    ]
    counts = Counter(
        word for run in runs for word in run if word not in STOP_WORDS and len(word) > 4
    )
    ranked = [word for word, _ in counts.most_common()]
    common = [" ".join(run[:3]) for run in runs if sum(word in STOP_WORDS for word in run[:3]) > 1]
    chinese = [found for text in texts for found in re.findall("[\u4e00-\u9fff]{4}", text)]
    kinds = {
        "rare word": ranked[-500:],
        "common word": ranked[:100],
        "keywords": [" ".join(rng.choices(ranked[:2000], k=3)) for _ in range(CALLS)],
        "sentence": [" ".join(run) for run in runs],
        "phrase": [f'"{" ".join(run[2:6])}"' for run in runs],
        "phrase of common words": [f'"{words}"' for words in common],
        "prefix": [f"{word[:4]}*" for word in ranked[:500]],
        "misspelling": [word[:2] + word[3] + word[2] + word[4:] for word in ranked[:500]],
        "Chinese": chinese,
    }
    return {
        kind: rng.sample(found, min(len(found), CALLS))
        for kind, found in kinds.items()
        if len(found) > 1
    }
