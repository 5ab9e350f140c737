"""Turns text into numbered tokens without running Python for each occurrence.

A token is a run of the bytes that words can hold. Each distinct token is analysed once.
"""

import string
from array import array

import numpy as np

from index.inverted.arrays import Array, first_places
from index.inverted.words import positioned_terms

_TOKEN_BYTES = set(f"{string.ascii_letters}{string.digits}_.-+#".encode()) | set(range(128, 256))
_ZERO_THE_REST = bytes(byte if byte in _TOKEN_BYTES else 0 for byte in range(256))
# Leads every character from U+2000 to U+2FFF: arrows, dashes, quotes and box drawing.
_PUNCTUATION_LEAD = 0xE2
_IS_DIGIT = np.array([chr(byte) in string.digits for byte in range(256)])
_TABLE_BITS = 18
_KEY_BYTES = 16
_FIRST_BYTES = np.array([(1 << 8 * min(n, 8)) - 1 for n in range(_KEY_BYTES + 1)], np.uint64)
_SECOND_BYTES = np.array([(1 << 8 * max(n - 8, 0)) - 1 for n in range(_KEY_BYTES + 1)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Vocabulary(dict[bytes, int]):
    """Token numbers, and for each token its terms, as arrays that are indexed by those numbers."""

    def __init__(self) -> None:
        self.terms: dict[bytes, int] = {}
        self.widths = array("i")
        self.first_entries = array("q", [0])
        self.entry_terms = array("i")
        self.entry_offsets = array("i")
        # A direct-mapped cache in front of the dict, keyed by a short token's own bytes.
        # A row is two halves of the key and the number, which one cache line then brings together.
        self._table = np.zeros((1 << _TABLE_BITS, 4), np.uint64)

    def __missing__(self, token: bytes) -> int:
        entries, width = positioned_terms(token.decode())
        terms = self.terms
        for term, offset in entries:
            self.entry_terms.append(terms.setdefault(term, len(terms)))
            self.entry_offsets.append(offset)
        self.widths.append(width)
        self.first_entries.append(len(self.entry_terms))
        number = self[token] = len(self)
        return number

    def tokens(self, texts: list[bytes]) -> tuple[Array, Array]:
        """The number of each token in `texts`, and how many tokens each text has."""
        cleaned = b"\0".join([b"", *texts, bytes(_KEY_BYTES)]).translate(_ZERO_THE_REST)
        data = np.frombuffer(cleaned, np.uint8)
        inside = data != 0
        leads = (data == _PUNCTUATION_LEAD).nonzero()[0]
        inside[leads] = inside[leads + 1] = inside[leads + 2] = False
        # Only a version has a dot within a word, and `a.b.c` would be one more distinct token.
        dots = (data == ord(".")).nonzero()[0]
        inside[dots] = _IS_DIGIT.take(data.take(dots - 1)) & _IS_DIGIT.take(data.take(dots + 1))
        edges = (inside[1:] != inside[:-1]).nonzero()[0]
        starts, ends = edges[::2] + 1, edges[1::2] + 1
        lengths = ends - starts

        eight_bytes = np.ndarray((len(data) - 7,), "<u8", cleaned, strides=(1,))
        clipped = np.minimum(lengths, _KEY_BYTES)
        firsts = eight_bytes[starts] & _FIRST_BYTES[clipped]
        seconds = eight_bytes[8:][starts] & _SECOND_BYTES[clipped]
        slots = (((seconds * _ODD + firsts) * _ODD) >> np.uint64(64 - _TABLE_BITS)).view(np.int64)
        rows = self._table.take(slots, axis=0, mode="wrap")
        numbers = rows[:, 2].astype(np.int32)
        missed = (
            (rows[:, 0] != firsts) | (rows[:, 1] != seconds) | (lengths > _KEY_BYTES)
        ).nonzero()[0]
        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        numbers[missed] = [self[cleaned[start:end]] for start, end in spans]

        short = missed[lengths[missed] <= _KEY_BYTES]
        short = short[first_places(slots[short])]
        for column, values in enumerate((firsts, seconds, numbers)):
            self._table[slots[short], column] = values[short]

        text_starts = np.cumsum([1] + [len(text) + 1 for text in texts])
        return numbers, np.diff(starts.searchsorted(text_starts))
