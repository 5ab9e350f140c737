"""Builds a segment from messages: one integer for each occurrence, and one sort."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from index.inverted.arrays import Array, is_run_start, narrowed, offsets, ranges
from index.inverted.documents import (
    CATEGORIES,
    PIECE_CHARACTERS,
    TITLE,
    identity,
    searched_pieces,
    searched_text,
)
from index.inverted.segment import PASSAGE, SegmentArrays, passage_counts
from index.inverted.vocabulary import Vocabulary
from index.store.blocks import TITLE_INDEX, Block
from parsers.records import Message

# A key is a term's number, then a passage's, then a position in it.
_PASSAGE_BITS = 24
_POSITION_BITS = 8
_TERM_SHIFT = _PASSAGE_BITS + _POSITION_BITS
_KEYS_AT_ONCE = 1 << 15
# Bounds the memory that building a segment takes.
FULL_OCCURRENCES = 8_000_000
# These bound a vocabulary's memory: within a segment, and from one to the next.
_MAX_TOKENS, _MAX_TOKENS_KEPT = 200_000, 130_000
# Kept for the next segment: new memory is slow to touch, and untouched memory is free.
_USUAL_KEYS = FULL_OCCURRENCES + FULL_OCCURRENCES // 8


class Inverter:
    """Takes blocks a few at a time, and keeps none of their text."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        # The terms of the vocabularies that this segment has filled. Numbers run on through them.
        self._earlier_terms: list[Array] = []
        self._columns: defaultdict[str, list[Array]] = defaultdict(list)
        self._keys = np.empty(_USUAL_KEYS, np.int64)
        self.passage_count = self.occurrence_count = 0

    def add(self, blocks: list[Block]) -> None:
        messages = [message for block in blocks for message in block.messages]
        parts = []
        for is_long, group in groupby(messages, lambda each: len(each.content) > PIECE_CHARACTERS):
            run = list(group)
            parts.append(np.array([*map(self._add_long, run)]) if is_long else self._add_short(run))
        lengths = np.concatenate(parts)
        firsts = np.array([block.first for block in blocks], np.int32)
        sizes = np.array([len(block.messages) for block in blocks], np.int32)
        categories = np.array([CATEGORIES[m.kind, m.role] for m in messages], np.uint8)
        categories[offsets(sizes)[:-1][firsts == TITLE_INDEX]] = TITLE
        times = np.array([m.timestamp or 0 for m in messages]).clip(0, 2**32 - 1)
        columns: dict[str, Array] = {
            "block_ids": np.array([block.id for block in blocks], np.int64),
            "block_sessions": np.array([block.session for block in blocks], np.int64),
            "block_firsts": firsts,
            "block_sizes": sizes,
            "lengths": narrowed(lengths),
            "categories": categories,
            "times": times.astype(np.uint32),
            "identities": np.array(list(map(identity, messages)), np.uint64),
        }
        for name, values in columns.items():
            self._columns[name].append(values)

    def _add_short(self, messages: list[Message]) -> Array:
        """Returns how many words each has."""
        texts = list(map(searched_text, messages))
        terms, positions, starts = self._vocabulary.occurrences(texts)
        lengths = np.diff(starts)
        passages = offsets(passage_counts(lengths)) + self.passage_count
        self.passage_count = int(passages[-1])
        self._keep(terms, ranges(passages[:-1] * PASSAGE, lengths)[positions])
        return lengths

    def _add_long(self, message: Message) -> int:
        """In pieces, since finding the words takes twenty times a text's size in memory."""
        length = 0
        for piece in searched_pieces(message):
            terms, positions, starts = self._vocabulary.occurrences([piece])
            self._keep(terms, positions + (self.passage_count * PASSAGE + length))
            length += int(starts[-1])
        self.passage_count += length // PASSAGE + 1
        return length

    def _keep(self, terms: Array, addresses: Array) -> None:
        addresses += addresses // PASSAGE * ((1 << _POSITION_BITS) - PASSAGE)
        if self._earlier_terms:
            terms += sum(map(len, self._earlier_terms))
        start, end = self.occurrence_count, self.occurrence_count + len(terms)
        if end > len(self._keys):
            self._keys.resize(end, refcheck=False)
        np.bitwise_or(terms << _TERM_SHIFT, addresses, out=self._keys[start:end])
        self.occurrence_count = end
        if len(self._vocabulary) > _MAX_TOKENS:
            self._earlier_terms.append(self._vocabulary.term_array())
            self._vocabulary = Vocabulary()

    @property
    def has_many_terms(self) -> bool:
        return len(self._earlier_terms) > 1

    def finish(self) -> SegmentArrays:
        """The segment of the blocks added since the last call. There must be some."""
        keys, columns = self._keys[: self.occurrence_count], self._columns
        self._columns, self.passage_count, self.occurrence_count = defaultdict(list), 0, 0
        terms = self._number_by_rank(keys)
        keys.sort()
        position_starts = keys.searchsorted(np.arange(len(terms) + 1) << _TERM_SHIFT)
        posting_starts, postings = _postings(keys, position_starts)
        if len(self._keys) > _USUAL_KEYS:
            self._keys = np.empty(_USUAL_KEYS, np.int64)
        return SegmentArrays(
            **{name: np.concatenate(parts) for name, parts in columns.items()},
            **dictionary(terms, posting_starts, position_starts),
            **postings,
            file=None,
        )

    def _number_by_rank(self, keys: Array) -> Array:
        """Returns the terms in order, and gives each key its term's place among them."""
        terms = self._vocabulary.term_array()
        if len(self._vocabulary) > _MAX_TOKENS_KEPT:
            self._vocabulary = Vocabulary()
        terms, self._earlier_terms = np.concatenate([*self._earlier_terms, terms]), []
        order = terms.argsort()
        terms = terms[order]
        is_distinct = is_run_start(terms)
        shifts = np.empty_like(order)
        shifts[order] = (is_distinct.cumsum() - 1 - order) << _TERM_SHIFT
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[start : start + _KEYS_AT_ONCE]
            some += shifts[some >> _TERM_SHIFT]
        distinct: Array = terms[is_distinct]
        return distinct


def _postings(keys: Array, position_starts: Array) -> tuple[Array, dict[str, Array]]:
    """Where each term's postings start, and the columns. A few keys at a time stay in the cache."""
    posting_starts = np.empty_like(position_starts)
    passages, low_starts = [np.zeros(0, np.uint8)], []
    count, last = 0, -1
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        pairs = keys[start : start + _KEYS_AT_ONCE] >> _POSITION_BITS
        is_first = is_run_start(pairs)
        is_first[0], last = pairs[0] != last, pairs[-1]
        firsts = is_first.nonzero()[0]
        own = slice(*position_starts.searchsorted([start, start + len(pairs)]))
        posting_starts[own] = count + firsts.searchsorted(position_starts[own] - start)
        count += len(firsts)
        passages.append(narrowed(pairs.take(firsts) & ((1 << _PASSAGE_BITS) - 1)))
        # A count fits a byte, and `start` is a multiple of 256, so the low bytes are enough.
        low_starts.append(firsts.astype(np.uint8))
    posting_starts[position_starts.searchsorted(len(keys)) :] = count
    return posting_starts, {
        "passages": np.concatenate(passages),
        "counts": np.diff(np.concatenate([*low_starts, np.array([len(keys) % 256], np.uint8)])),
        "positions": keys.astype(np.uint8),
    }


def dictionary(terms: Array, posting_starts: Array, position_starts: Array) -> dict[str, Array]:
    """Each array of starts ends with one more value. Terms that have no postings are left out."""
    occurs = posting_starts[1:] > posting_starts[:-1]
    starts = np.column_stack([narrowed(posting_starts), narrowed(position_starts)])
    if occurs.all():
        return {"terms": terms, "starts": starts}
    return {"terms": terms[occurs], "starts": starts[np.append(occurs, True)]}
