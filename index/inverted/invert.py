"""Builds a segment from messages: one integer for each occurrence, and one sort."""

from collections.abc import Iterable, Iterator

import numpy as np

from index.inverted.arrays import Array, narrowed, offsets, ranges, run_sizes, run_starts
from index.inverted.documents import CATEGORIES, TITLE, TITLE_INDEX, Block, identity, searched_text
from index.inverted.segment import PASSAGE, SegmentArrays, passage_counts
from index.inverted.vocabulary import Vocabulary
from index.inverted.words import TERM_BYTES

# Small enough for a chunk's arrays to stay in the processor's cache.
_CHUNK_BYTES = 1 << 18
_RANK_SHIFT = 32
_NO_TERM = np.iinfo(np.int64).min


def invert(blocks: list[Block], vocabulary: Vocabulary) -> SegmentArrays:
    messages = [message for block in blocks for message in block.messages]
    chunks = [vocabulary.tokens(texts) for texts in _chunked(map(searched_text, messages))]
    expander = _Expander(vocabulary, chunks)
    keys, lengths = expander.occurrences(chunks)
    keys.sort()
    positions = keys.astype(np.uint32)
    positions -= positions // PASSAGE * PASSAGE
    # What is left of a key is the same for all of a term's occurrences in one passage.
    keys -= positions
    starts = run_starts(keys)
    keys = keys[starts]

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
            keys >> _RANK_SHIFT,
            keys.astype(np.uint32) // PASSAGE,
            run_sizes(starts, len(positions)),
        ),
        positions=positions.astype(np.uint8),
        file=None,
    )


def posting_arrays(terms: Array, ranks: Array, passages: Array, counts: Array) -> dict[str, Array]:
    """From postings in order, each with its term's rank. Terms that have none are left out."""
    starts = run_starts(ranks)
    position_starts = offsets(np.add.reduceat(counts, starts, dtype=np.int64))
    return {
        "terms": terms.take(ranks.take(starts)),
        "starts": narrowed(np.column_stack([np.append(starts, len(ranks)), position_starts])),
        "passages": narrowed(passages),
        "counts": counts.astype(np.uint8),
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
    """Turns tokens into occurrences, each packed as its term's rank and its address."""

    def __init__(self, vocabulary: Vocabulary, chunks: list[tuple[Array, Array]]) -> None:
        self._widths = np.array(vocabulary.widths, np.uint32)
        self._first_entries = np.array(vocabulary.first_entries, np.int64)
        self._sizes = np.diff(self._first_entries).astype(np.int32)
        uses = np.zeros(len(vocabulary), np.int64)
        for numbers, _ in chunks:
            np.add.at(uses, numbers, 1)
        self._total = int((uses * self._sizes).sum())
        entry_terms = np.array(vocabulary.entry_terms, np.int64)
        is_present = np.zeros(len(vocabulary.terms), bool)
        is_present[entry_terms[(uses > 0).repeat(self._sizes)]] = True
        present = is_present.nonzero()[0]
        terms = np.array(list(vocabulary.terms), f"S{TERM_BYTES}").take(present)
        order = terms.argsort()
        self.terms = terms.take(order)
        ranks = np.zeros(len(is_present), np.int64)
        ranks[present.take(order)] = np.arange(len(order))

        self._entries = ranks.take(entry_terms) << _RANK_SHIFT
        self._entries += np.array(vocabulary.entry_offsets, np.int64)
        self._leading = np.full(len(vocabulary), _NO_TERM)
        has_terms = self._sizes > 0
        self._leading[has_terms] = self._entries.take(self._first_entries[:-1][has_terms])

    def occurrences(self, chunks: list[tuple[Array, Array]]) -> tuple[Array, Array]:
        """All occurrences, in no order, and the length of each document. Empties `chunks`."""
        keys = np.empty(self._total, np.int64)
        lengths = []
        filled = first_passage = 0
        while chunks:
            numbers, per_text = chunks.pop(0)
            numbers = numbers.astype(np.intp)
            positions = offsets(self._widths[numbers])
            doc_starts = positions.take(offsets(per_text))
            lengths.append(np.diff(doc_starts))
            passages = offsets(passage_counts(lengths[-1])) + first_passage
            first_passage = int(passages[-1])
            addresses = positions[:-1] + (passages * PASSAGE - doc_starts)[:-1].repeat(per_text)
            leading = self._leading[numbers] + addresses
            sizes = self._sizes[numbers]
            compound = (sizes > 1).nonzero()[0]
            more = sizes.take(compound) - 1
            entries = ranges(self._first_entries.take(numbers.take(compound)) + 1, more)
            others = self._entries.take(entries) + addresses.take(compound).repeat(more)
            for part in (leading[leading >= 0], others):
                keys[filled : filled + len(part)] = part
                filled += len(part)
        return keys, np.concatenate(lengths)
