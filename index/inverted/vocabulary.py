"""Turns text into terms and positions without running Python for each occurrence.

A token is a run of the bytes that words can hold. Each distinct token is analysed once.
"""

import string
from array import array
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from index.inverted.arrays import Array, first_places, offsets, ranges
from index.text.words import TERM_BYTES, positioned_terms

_TOKEN_BYTES = set(f"{string.ascii_letters}{string.digits}_.-+#".encode()) | set(range(128, 256))
_ZERO_THE_REST = bytes(byte if byte in _TOKEN_BYTES else 0 for byte in range(256))
# Leads every character from U+2000 to U+2FFF: arrows, dashes, quotes and box drawing.
_PUNCTUATION_LEAD = 0xE2
# A full-width digit is told from other characters only once its token is decoded.
_MAY_BE_DIGIT = np.array([chr(byte) in string.digits or byte > 127 for byte in range(256)])
_TABLE_BITS = 19
_HASHED_BYTES = 40
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Occurrences(NamedTuple):
    """Each has a term's number, and a position counted through all the texts."""

    terms: Array
    positions: Array
    # Where each text starts, then where the last one ends.
    text_starts: Array


class Vocabulary(dict[bytes, int]):
    """Each token's code: for a plain word its term's number, else `~row` in `_compounds`."""

    def __init__(self) -> None:
        self.terms: dict[bytes, int] = {}
        # For each token that is no plain word: its first entry, how many it has, and its width.
        self._compounds = array("i")
        # For each entry: a term's number, and its position in the token.
        self._entries = array("i")
        # A direct-mapped cache in front of the dict. A row is a token's key and its code.
        self._table = np.zeros((1 << _TABLE_BITS, 2), np.int64)

    def __missing__(self, token: bytes) -> int:
        entries, width = positioned_terms(token.decode())
        terms = self.terms
        if width == 1 == len(entries):
            code = terms.setdefault(entries[0][0], len(terms))
        else:
            code = ~(len(self._compounds) // 3)
            self._compounds.fromlist([len(self._entries) // 2, len(entries), width])
            for term, position in entries:
                self._entries.fromlist([terms.setdefault(term, len(terms)), position])
        self[token] = code
        return code

    def term_array(self) -> Array:
        """By number."""
        return np.array(list(self.terms), f"S{TERM_BYTES}")

    def occurrences(self, texts: list[bytes]) -> Occurrences:
        """In no order."""
        cleaned = b"\0".join([b"", *texts, bytes(8)]).translate(_ZERO_THE_REST)
        starts, ends = _token_spans(cleaned)
        codes = self._codes(cleaned, starts, ends)
        compound = (codes < 0).nonzero()[0]
        compounds = np.frombuffer(self._compounds, np.intc).reshape(-1, 3)
        firsts, sizes, own_widths = compounds.take(~codes[compound], 0).T
        widths = np.ones(len(codes), np.int64)
        widths[compound] = own_widths
        positions = offsets(widths)
        entries = np.frombuffer(self._entries, np.intc).reshape(-1, 2)
        terms, shifts = entries.take(ranges(firsts, sizes), 0).T
        plain = (codes >= 0).nonzero()[0]
        first_tokens = starts.searchsorted(np.cumsum([1] + [len(text) + 1 for text in texts]))
        return Occurrences(
            np.concatenate([codes[plain], terms]),
            np.concatenate([positions[plain], positions[compound].repeat(sizes) + shifts]),
            positions[first_tokens],
        )

    def _codes(self, cleaned: bytes, starts: Array, ends: Array) -> Array:
        keys = _keys(cleaned, starts, ends)
        slots = (keys.view(np.uint64) * _ODD >> np.uint64(64 - _TABLE_BITS)).view(np.int64)
        rows = self._table.take(slots, 0)
        codes = rows[:, 1].copy()
        missed = (rows[:, 0] != keys).nonzero()[0]
        _, places, repeats = np.unique(keys[missed], return_index=True, return_inverse=True)
        once = missed[places]
        tokens = _tokens(cleaned, starts[once], ends[once])
        codes[missed] = np.array([self[token] for token in tokens], np.int64)[repeats]
        # Where several want one slot, one of them gets it.
        once = once[first_places(slots[once])]
        self._table[slots[once]] = np.column_stack([keys[once], codes[once]])
        return codes


def _tokens(cleaned: bytes, starts: Array, ends: Array) -> list[bytes]:
    return [cleaned[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _token_spans(cleaned: bytes) -> tuple[Array, Array]:
    data = np.frombuffer(cleaned, np.uint8)
    inside = data != 0
    leads = (data == _PUNCTUATION_LEAD).nonzero()[0]
    inside[leads] = inside[leads + 1] = inside[leads + 2] = False
    # Only a version has a dot within a word, and `a.b.c` would be one more distinct token.
    dots = (data == ord(".")).nonzero()[0]
    inside[dots] = _MAY_BE_DIGIT[data[dots - 1]] & _MAY_BE_DIGIT[data[dots + 1]]
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    return edges[::2] + 1, edges[1::2] + 1


def _keys(cleaned: bytes, starts: Array, ends: Array) -> Array:
    """A token of up to eight bytes is its own key, and a longer one has a hash."""
    lengths = ends - starts
    eight_bytes = np.ndarray((len(cleaned) - 7,), "<u8", cleaned, strides=(1,))
    keys: Array = eight_bytes[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    longer = (lengths > 8).nonzero()[0]
    for done in range(8, _HASHED_BYTES, 8):
        left = lengths[longer] - done
        mixed = keys[longer]
        for _ in range(2):
            mixed *= _ODD
            mixed ^= mixed >> np.uint64(31)
        mixed ^= eight_bytes[starts[longer] + done] & _FIRST_BYTES.take(left, mode="clip")
        keys[longer] = mixed
        longer = longer[left > 8]
    keys[longer] = [*map(xxh3_64_intdigest, _tokens(cleaned, starts[longer], ends[longer]))]
    return keys.view(np.int64)
