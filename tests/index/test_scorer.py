"""The array scorer against brute force, and against Whoosh's own searcher on the same index."""

import random
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.config.data_folder import DataFolder
from index.inverted.arrays import offsets
from index.inverted.catalog import Catalog, delete_blocks
from index.inverted.codec import FIELD, query
from index.inverted.invert import Inverter
from index.inverted.merge import merge
from index.inverted.segment import PASSAGE, passage_counts, passage_lengths
from index.inverted.vocabulary import Vocabulary
from index.search.bm25 import average_length, count_scales, idf, saturated
from index.search.matcher import Matcher
from index.search.view import View
from index.search.weights import Bm25
from index.store.blocks import Block
from index.text.words import positioned_terms, term, width_of
from parsers.records import Message

WORDS = ["cart", "total", "round", "tax", "the", "of", "price", "404", "zebra"]
PLAIN = Bm25(k1=1.2, b=0.75)


def invert(blocks, vocabulary):
    inverter = Inverter(vocabulary)
    for block in blocks:
        inverter.add([block])
    return inverter.finish()


def build(folder, seed):
    """Several segments with deletions, some of them merged.

    Returns the view, and for each live passage its words and those up to its message's end.
    """
    rng = random.Random(seed)
    catalog, vocabulary = Catalog(DataFolder(folder)), Vocabulary()
    texts, segments = {}, []

    def commit(arrays):
        with catalog.staging(arrays) as fill:
            catalog.commit([*segments, fill()])
        return catalog.read().segments

    for number in range(rng.randint(2, 6)):
        blocks = []
        for session in range(number * 10, number * 10 + rng.randint(1, 5)):
            sizes = rng.choices([0, 1, 3, 12, 40, PASSAGE - 1, PASSAGE, 900], k=rng.randint(1, 6))
            own = [" ".join(rng.choices(WORDS, range(9, 0, -1), k=size)) for size in sizes]
            texts.update(((session, index), text.split()) for index, text in enumerate(own))
            blocks.append(Block(session, session, 0, [Message("user", "text", t) for t in own]))
        segments = commit(invert(blocks, vocabulary))
        deleted = [block.id for block in blocks[1:] if rng.random() < 0.4]
        delete_blocks(segments, deleted)
        texts = {place: text for place, text in texts.items() if place[0] not in deleted}
        if len(segments) > 2 and rng.random() < 0.5:
            parts, segments = segments[-2:], segments[:-2]
            segments = commit(merge([(part.arrays, part.live_blocks) for part in parts]))
    catalog.commit(segments)
    view = View(catalog.read().segments)
    keys, indexes = view.session_keys[view.sessions], view.indexes[view.messages]
    first_passages = view.messages.searchsorted(view.messages)
    passages = {}
    for doc in view.live().nonzero()[0].tolist():
        start = (doc - first_passages[doc]) * PASSAGE
        text = texts[keys[doc], indexes[doc]]
        passages[doc] = text[start : start + PASSAGE], text[start:]
    return view, passages


def array_scores(view, words):
    live = view.live()
    matcher, total = Matcher(view, live), int(live.sum())
    lengths = passage_lengths(view.column("lengths", np.int64)) * live
    scales = count_scales(lengths, average_length(lengths, total), PLAIN)
    scores = {}
    for word in words:
        docs, counts = matcher.matches(query.Term(FIELD, term(word)))
        docs, counts = docs[live[docs]], counts[live[docs]]
        own = saturated(counts * scales[docs], PLAIN.k1) * idf(len(docs), total) * (PLAIN.k1 + 1)
        for doc, score in zip(docs.tolist(), own.tolist(), strict=True):
            scores.setdefault(doc, []).append(score)
    return scores


@pytest.mark.parametrize("seed", range(12))
def test_scores_agree_with_brute_force_and_with_whoosh(tmp_path, seed):
    from whoosh import index, scoring

    view, passages = build(tmp_path, seed)
    texts = {doc: own for doc, (own, _) in passages.items()}
    average = sum(map(len, texts.values())) / len(texts)

    class LiveBm25(scoring.BM25F):
        """Whoosh's scorer, with the statistics of the documents that are not deleted."""

        def idf(self, searcher, fieldname, text):
            whole = searcher.get_parent()
            return idf(whole.doc_frequency(fieldname, text), whole.doc_count())

        def scorer(self, searcher, fieldname, text, qf=1):
            scorer = super().scorer(searcher, fieldname, text, qf)
            whole = searcher.get_parent()
            scorer.avgfl = whole.field_length(fieldname) / whole.doc_count()
            return scorer

    def brute(text, word):
        holding = sum(word in other for other in texts.values())
        count = text.count(word)
        return (
            idf(holding, len(texts))
            * count
            * 2.2
            / (count + 1.2 * (0.25 + 0.75 * len(text) / average))
        )

    rng = random.Random(seed)
    with closing(
        index.open_dir(DataFolder(tmp_path).index).searcher(weighting=LiveBm25())
    ) as searcher:
        for _ in range(6):
            words = rng.sample(WORDS, rng.randint(1, 3))
            scores = array_scores(view, words)
            ours = {doc: sum(each) for doc, each in scores.items()}
            expected = {
                doc: sum(brute(text, word) for word in words)
                for doc, text in texts.items()
                if set(words) & set(text)
            }
            assert ours == pytest.approx(expected, rel=1e-4)
            terms = [query.Term(FIELD, term(word).decode()) for word in words]
            assert dict(searcher.search(query.Or(terms), limit=None).items()) == pytest.approx(
                ours, rel=1e-4
            )
            every = {doc: ours[doc] for doc, each in scores.items() if len(each) == len(words)}
            assert dict(searcher.search(query.And(terms), limit=None).items()) == pytest.approx(
                every, rel=1e-4
            )


@pytest.mark.parametrize("seed", range(12))
def test_a_phrase_matches_exactly_the_messages_that_hold_its_words_in_order(tmp_path, seed):
    view, passages = build(tmp_path, seed)
    rng, live = random.Random(seed), view.live()
    for _ in range(25):
        words = rng.choices(WORDS, range(9, 0, -1), k=rng.randint(2, 5))
        found = Matcher(view, live).matches(query.Phrase(FIELD, list(map(term, words))))
        expected = {
            doc: count
            for doc, (own, rest) in passages.items()
            if (count := sum(rest[at : at + len(words)] == words for at in range(len(own))))
        }
        assert {doc: count for doc, count in zip(*found, strict=True) if live[doc]} == expected


FRAGMENTS = st.sampled_from(
    [
        *"_-. \n/1C#é→’한\0İß🦆。",
        "get",
        "User",
        "--",
        "2.0",
        "７.８",
        "++",
        "e\u0301",
        "日本",
        "x" * 15,
        "y" * 16,
        "z" * 30,
    ]
)


@given(st.lists(st.one_of(st.lists(FRAGMENTS).map("".join), st.text()), min_size=1, max_size=4))
def test_bulk_indexing_gives_the_terms_that_a_query_would(texts):
    messages = [Message("user", "text", text) for text in texts * 2]
    vocabulary = Vocabulary()
    invert([Block(1, 1, 0, messages)], vocabulary)
    arrays = invert([Block(1, 1, 0, messages)], vocabulary)
    terms = arrays.terms.repeat(np.diff(arrays.starts[:, 0]).astype(int)).repeat(arrays.counts)
    first_passages = offsets(passage_counts(arrays.lengths))
    passages = arrays.passages.repeat(arrays.counts)
    docs = first_passages.searchsorted(passages, "right") - 1
    positions = (passages - first_passages[docs]) * PASSAGE + arrays.positions
    indexed = zip(docs.tolist(), terms.tolist(), positions.tolist(), strict=True)
    expected = [
        (doc, *entry) for doc, text in enumerate(texts * 2) for entry in positioned_terms(text)[0]
    ]
    assert sorted(indexed) == sorted(expected)
    assert all(position + width_of(own) <= arrays.lengths[doc] for doc, own, position in expected)
