"""The part of the index that one caller may search, kept from one search to the next."""

import threading
from functools import cached_property

import numpy as np

from index.data_folder import DataFolder
from index.errors import IndexDamaged
from index.inverted.arrays import Array
from index.inverted.catalog import Catalog, live_block_ids
from index.inverted.documents import CATEGORIES, TITLE
from index.inverted.segment import passage_lengths
from index.search import weights
from index.search.bm25 import count_scales
from index.search.view import View
from index.sight import Condition
from index.store.blocks import block_count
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


class Corpus:
    """Statistics count only what is visible, so they do not depend on deletions or on segments."""

    def __init__(self, view: View, store: Store, sight: Condition, of_context: bool) -> None:
        self.view = view
        self._masks: dict[Condition, Array] = {}
        self._update_times: Array | None = None
        categories, lengths = view.column("categories", np.uint8), view.column("lengths", np.int32)
        self.categories = categories[view.messages]
        self.visible = view.live & view.everything.spread(
            self.sessions_where(store, sight), len(view.live)
        )
        self.visible &= category_mask("context" if of_context else None, None)[self.categories]
        self.size = int(np.count_nonzero(self.visible))

        shrunk = (np.float32(weights.REPLY_WORDS) / lengths.clip(1).astype(np.float32)).clip(
            weights.REPLY_FLOOR, 1
        )
        shrunk[~weights.IS_REPLY[categories]] = 1
        shrunk = shrunk[view.messages] * self.visible
        self.weights = shrunk * weights.CATEGORY_WEIGHTS[self.categories]
        own_lengths = passage_lengths(lengths).astype(np.float32)
        self.scales = count_scales((own_lengths * shrunk).round(), self.size, weights.MESSAGE)
        session_lengths = view.everything.reduce(
            np.add, np.ceil(own_lengths * self.weights), np.float64
        )
        self.session_count = int(np.count_nonzero(session_lengths))
        self.session_scales = count_scales(session_lengths, self.session_count, weights.SESSION)

    def sessions_where(self, store: Store, condition: Condition) -> Array:
        """A mask over the sessions. A client's own project is asked for with every search."""
        if (mask := self._masks.get(condition)) is None:
            if len(self._masks) > _MAX_MASKS:
                self._masks = {}
            keys = integers(store, "key", f"sessions WHERE {condition.sql}", *condition.values)
            mask = self._masks[condition] = np.isin(self.view.session_keys, keys)
        return mask

    def update_times(self, store: Store) -> Array:
        if self._update_times is None:
            times = dict(store.execute("SELECT key, updated_at FROM sessions").fetchall())
            self._update_times = np.array(
                [times.get(key, 0) for key in self.view.session_keys.tolist()]
            )
        return self._update_times

    @cached_property
    def newest_first(self) -> Array:
        return (~self.last_times).argsort(kind="stable")

    @cached_property
    def last_times(self) -> Array:
        view = self.view
        times = view.times[view.messages] * view.live
        return view.everything.reduce(np.maximum, times, np.uint32)


class Corpora:
    def __init__(self, data: DataFolder) -> None:
        self._catalog = Catalog(data)
        self._lock = threading.Lock()
        self._view: View | None = None
        self._cached: dict[bool, tuple[object, Corpus]] = {}

    def is_whole(self, store: Store) -> bool:
        """A writer that was killed between its two commits leaves the index behind the store."""
        with self._lock:
            # Reading the catalog anew would hide from `_is_stale` what became of the view's files.
            if self._view and self._is_stale(self._view):
                self._view, self._cached = None, {}
            try:
                return len(live_block_ids(self._catalog.read()[1])) == block_count(store)
            except IndexDamaged:
                return False

    def current(self, store: Store, sight: Condition, of_context: bool) -> Corpus:
        with self._lock:
            if self._view is None or self._is_stale(self._view):
                self._view, self._cached = None, {}
                self._view = self._read(store)
            view = self._view
            state = (
                store,
                store.execute("PRAGMA data_version").fetchone(),
                store.total_changes,
                sight,
            )
            if self._cached.get(of_context, (None,))[0] != state:
                self._cached[of_context] = state, Corpus(view, store, sight, of_context)
            return self._cached[of_context][1]

    def _read(self, store: Store) -> View:
        generation, segments = self._catalog.read()
        if generation < 0 and block_count(store):
            raise IndexDamaged
        return View(generation, segments)

    def _is_stale(self, view: View) -> bool:
        return view.generation != self._catalog.generation() or not self._catalog.is_untouched()

    def release_stale(self) -> None:
        """Unmaps replaced segments, which Windows cannot delete while they are mapped."""
        with self._lock:
            if self._catalog.is_outdated():
                self._view, self._cached = None, {}
                self._catalog.close()
