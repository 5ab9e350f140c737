"""How large a page of results is, and which of its sessions get passages."""

from typing import NamedTuple

from index.api.search import Caller, SearchRequest, SearchResults
from index.search import weights

_REPLY_CHARACTERS, _DOUBTFUL_CHARACTERS = 6000, 1500
_USUAL_PAGE, _DOUBTFUL_PAGE = 10, 3
# The reply's opening, and what a page adds to the cursor.
_FRAME_CHARACTERS = 305
# How many matching messages are read of each session that gets passages.
_MESSAGES_READ = (8, 3, 2)
_ALWAYS_SHOWN = 5
# The viewer's lines are longer than a model's, and must not use up the room for passages.
_VIEWER_PASSAGES, _VIEWER_CHARACTERS = 3, 2000
# Shares of the best score. Below the first, a line must not take room from the passages.
_WORTH_A_LINE, _WORTH_PASSAGES = 0.8, 0.6
_LINE, _LINE_TO_READ, _MATCH_TO_READ = 100, 190, 320


class Slot(NamedTuple):
    messages: int
    worth: float = 0
    is_optional: bool = False


class Layout:
    """`result` has its confidence and notices. A caller who sets `limit` gets that many."""

    def __init__(self, request: SearchRequest, caller: Caller, result: SearchResults) -> None:
        self._is_viewer = caller.interface == "viewer"
        self._is_by_time = request.sort != "relevance"
        self.has_limit = "limit" in request.model_fields_set
        is_short = result.confidence == "low" and not (self.has_limit or self._is_viewer)
        self.most = _DOUBTFUL_PAGE if is_short else request.limit
        self.has_passages = not self._is_viewer and request.limit <= _USUAL_PAGE
        self._is_doubtful = result.confidence == "low"
        self.room = (
            _DOUBTFUL_CHARACTERS
            if is_short
            else max(request.limit, _USUAL_PAGE) * _REPLY_CHARACTERS // _USUAL_PAGE
        )
        if self._is_viewer:
            self.room += _VIEWER_CHARACTERS
        self.room -= _FRAME_CHARACTERS + len(result.notice or "") + len(request.cursor or "")
        self.width = _LINE if self.has_passages else _LINE_TO_READ
        self.width_of_match = _MATCH_TO_READ

    def slot(self, rank: int, share: float) -> Slot:
        """For the session at this place of the page, with this share of the page's best score."""
        if self._is_viewer:
            # Its first sessions get passages, as much for each as a person takes in at a glance.
            return Slot(3, 1) if rank < _VIEWER_PASSAGES and not self._is_doubtful else Slot(1)
        if rank >= len(_MESSAGES_READ) or (rank and share < _WORTH_PASSAGES):
            is_weak = share < _WORTH_A_LINE and not self._is_by_time
            return Slot(1, is_optional=is_weak and rank >= _ALWAYS_SHOWN and not self.has_limit)
        if self._is_doubtful:
            return Slot(1) if rank else Slot(2, 1)
        return Slot(_MESSAGES_READ[rank], share**weights.SESSION_FALLOFF)
