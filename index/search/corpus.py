"""The part of the index that one caller may search, kept from one search to the next."""

import numpy as np

from index.inverted.arrays import Array, is_among
from index.inverted.documents import CATEGORIES, TITLE
from index.inverted.segment import PASSAGE, passage_lengths
from index.search import weights
from index.search.bm25 import average_length, count_scales
from index.search.view import View
from index.selection.visibility import Condition
from index.store.database import Store
from index.store.integers import integers

_MAX_MASKS = 16


def category_mask(kind: str | None, role: str | None) -> Array:
    """By category. Context is searched only when named, and a title only when nothing is."""
    wanted = np.zeros(TITLE + 1, bool)
    for (own_kind, own_role), category in CATEGORIES.items():
        wanted[category] = (own_kind == kind if kind else own_kind != "context") and role in (
            None,
            own_role,
        )
    wanted[TITLE] = not kind and not role
    return wanted


def _shares(categories: Array, words: Array) -> Array:
    """What each message's counts and length shrink to: a long answer says little per word."""
    shares = np.float32(weights.REPLY_WORDS) / words.clip(1).astype(np.float32)
    return np.where(weights.IS_REPLY.take(categories), shares.clip(weights.REPLY_FLOOR, 1), 1)


class Corpus:
    """Statistics count only what is visible, so they do not depend on deletions or on segments."""

    def __init__(self, view: View, store: Store, visible: Condition, of_context: bool) -> None:
        self.view = view
        self._masks: dict[Condition, Array] = {}
        self._update_times: Array | None = None
        count = len(view.messages)
        self.visible = view.everything.spread(self.sessions_where(store, visible), count)
        self.visible &= view.live()
        self.categories = np.empty(count, np.uint8)
        self._worths, self._lengths = np.empty(count, np.float32), np.empty(count, np.uint8)
        weighted_lengths = np.empty(count, np.uint16)
        is_searched = category_mask("context" if of_context else None, None)
        for segment, own in view.parts():
            messages = (view.messages[own] - view.messages[own.start]).astype(np.intp)
            categories, words = segment.read("categories"), segment.read("lengths")
            self.categories[own] = categories.take(messages)
            self.visible[own] &= is_searched.take(categories).take(messages)
            shares = _shares(categories, words).take(messages) * self.visible[own]
            self._worths[own] = shares * weights.CATEGORY_WEIGHTS.take(self.categories[own])
            lengths = passage_lengths(words)
            self._lengths[own] = (lengths * shares).round()
            weighted_lengths[own] = np.ceil(lengths * self._worths[own])
        self.size = int(np.count_nonzero(self.visible))
        average = average_length(self._lengths, self.size)
        self._scales_by_length = count_scales(np.arange(PASSAGE + 1), average, weights.MESSAGE)
        session_lengths = view.everything.reduce(np.add, weighted_lengths, np.uint32)
        self.session_count = int(np.count_nonzero(session_lengths))
        average = average_length(session_lengths, self.session_count)
        self.session_scales = count_scales(session_lengths, average, weights.SESSION)

    def factors(self, passages: Array) -> tuple[Array, Array]:
        """What an occurrence in each counts as (0 unless visible), and the scale for its length."""
        lengths = self._lengths.take(passages)
        return self._worths.take(passages), self._scales_by_length.take(lengths)

    def sessions_where(self, store: Store, condition: Condition) -> Array:
        """A mask over the sessions. A client's own project is asked for with every search."""
        if (mask := self._masks.get(condition)) is None:
            if len(self._masks) > _MAX_MASKS:
                self._masks = {}
            keys = integers(store, "key", f"sessions WHERE {condition.sql}", *condition.values)
            mask = self._masks[condition] = is_among(self.view.session_keys, np.sort(keys))
        return mask

    def update_times(self, store: Store) -> Array:
        if self._update_times is None:
            times = dict(store.execute("SELECT key, updated_at FROM sessions").fetchall())
            self._update_times = np.array(
                [times.get(key, 0) for key in self.view.session_keys.tolist()]
            )
        return self._update_times
