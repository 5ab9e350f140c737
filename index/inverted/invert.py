"""Builds a segment from messages: one integer for each occurrence, and one sort."""

from collections.abc import Iterable, Iterator

import numpy as np

from index.inverted.arrays import Array, narrowed, offsets, ranges, run_sizes, run_starts
from index.inverted.documents import CATEGORIES, TITLE, TITLE_INDEX, Block, identity, searched_text
from index.inverted.segment import LARGE_COUNT, SegmentArrays
from index.inverted.vocabulary import Vocabulary
from index.inverted.words import TERM_BYTES

# Small enough for a chunk's arrays to stay in the processor's cache.
_CHUNK_BYTES = 1 << 18


def invert(blocks: list[Block], vocabulary: Vocabulary) -> SegmentArrays:
    messages = [message for block in blocks for message in block.messages]
    chunks = [vocabulary.tokens(texts) for texts in _chunked(map(searched_text, messages))]
    expander = _Expander(vocabulary, chunks)
    keys, lengths = expander.occurrences(chunks)
    keys.sort()
    starts = run_starts(keys >> expander.position_bits)
    postings = keys.take(starts) >> expander.position_bits
    keys &= (1 << expander.position_bits) - 1

    firsts = np.array([block.first for block in blocks], np.int32)
    sizes = np.array([len(block.messages) for block in blocks], np.int32)
    categories = np.array([CATEGORIES[m.kind, m.role] for m in messages], np.uint8)
    categories[offsets(sizes)[:-1][firsts == TITLE_INDEX]] = TITLE
    return SegmentArrays(
        block_ids=np.array([block.id for block in blocks], np.int64),
        block_sessions=np.array([block.session for block in blocks], np.int64),
        block_firsts=firsts,
        block_sizes=sizes,
        lengths=narrowed(lengths),
        categories=categories,
        times=np.array([m.timestamp or 0 for m in messages]).clip(0, 2**32 - 1).astype(np.uint32),
        identities=np.array([identity(message) for message in messages], np.uint64),
        **posting_arrays(
            expander.terms,
            postings >> expander.doc_bits,
            postings & ((1 << expander.doc_bits) - 1),
            run_sizes(starts, len(keys)),
        ),
        positions=narrowed(keys),
    )


def posting_arrays(terms: Array, ranks: Array, docs: Array, counts: Array) -> dict[str, Array]:
    """From postings in order, each with its term's rank. Terms that have none are left out."""
    starts = run_starts(ranks)
    bounds = np.append(starts, len(ranks))
    large = (counts >= LARGE_COUNT).nonzero()[0]
    return {
        "terms": terms.take(ranks.take(starts)),
        "posting_starts": narrowed(bounds),
        "position_starts": narrowed(offsets(counts).take(bounds)),
        "docs": narrowed(docs),
        "counts": np.minimum(counts, LARGE_COUNT).astype(np.uint8),
        "large_postings": large,
        "large_counts": counts.take(large),
    }


def _chunked(texts: Iterable[bytes]) -> Iterator[list[bytes]]:
    chunk: list[bytes] = []
    size = 0
    for text in texts:
        chunk.append(text)
        size += len(text)
        if size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


class _Expander:
    """Turns tokens into occurrences, each packed as (the term's rank, document, position)."""

    def __init__(self, vocabulary: Vocabulary, chunks: list[tuple[Array, Array]]) -> None:
        self._widths = np.array(vocabulary.widths, np.int32)
        self._first_entries = np.array(vocabulary.first_entries, np.int64)
        self._sizes = np.diff(self._first_entries).astype(np.int32)
        used = np.zeros(len(vocabulary), bool)
        for numbers, _ in chunks:
            used[numbers] = True
        entry_terms = np.array(vocabulary.entry_terms, np.int64)
        is_present = np.zeros(len(vocabulary.terms), bool)
        is_present[entry_terms[used.repeat(self._sizes)]] = True
        present = is_present.nonzero()[0]
        terms = np.array(list(vocabulary.terms), f"S{TERM_BYTES}").take(present)
        order = terms.argsort()
        self.terms = terms.take(order)
        ranks = np.zeros(len(is_present), np.int64)
        ranks[present.take(order)] = np.arange(len(order))

        self.doc_bits = sum(len(per_text) for _, per_text in chunks).bit_length()
        self.position_bits = 63 - self.doc_bits - len(order).bit_length()
        # The spare last value serves tokens that have no term.
        self._entries = np.append(
            (ranks.take(entry_terms) << (self.doc_bits + self.position_bits))
            + np.array(vocabulary.entry_offsets, np.int64),
            0,
        )
        self._leading = self._entries.take(self._first_entries[:-1])
        self._leading[self._sizes == 0] = _NO_TERM

    def occurrences(self, chunks: list[tuple[Array, Array]]) -> tuple[Array, Array]:
        """All occurrences, in no order, and the length of each document. Empties `chunks`."""
        keys, lengths, first_doc = [], [], 0
        chunks.reverse()
        while chunks:
            numbers, per_text = chunks.pop()
            numbers = numbers.astype(np.intp)
            positions = offsets(self._widths.take(numbers))
            doc_starts = positions.take(offsets(per_text))
            lengths.append(np.diff(doc_starts))
            docs = np.arange(first_doc, first_doc + len(per_text)) << self.position_bits
            first_doc += len(per_text)
            places = positions[:-1] + (docs - doc_starts[:-1]).repeat(per_text)
            leading = self._leading.take(numbers) + places
            keys.append(leading[leading >= 0])
            sizes = self._sizes.take(numbers)
            compound = (sizes > 1).nonzero()[0]
            more = sizes.take(compound) - 1
            entries = ranges(self._first_entries.take(numbers.take(compound)) + 1, more)
            keys.append(self._entries.take(entries) + places.take(compound).repeat(more))
        return np.concatenate(keys), np.concatenate(lengths)


_NO_TERM = np.iinfo(np.int64).min
