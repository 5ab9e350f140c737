"""One session in pages that a client will pass on whole."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Annotated, get_args

from msgspec import Meta

from index.api.cursors import WRONG_CURSOR, read_cursor, write_cursor
from index.api.errors import BadRequest
from index.api.requests import GetRequest
from index.api.results import MessageInfo, SessionPage, message_info
from index.api.sizes import METADATA_BYTES, PAGE_BYTES, bounded, json_size
from index.browse.listing import brief_sessions
from index.selection.visibility import Condition
from index.store.blocks import messages_from
from index.store.database import Store
from index.store.sessions import SessionRow, session_info
from index.text.snippets import best_place
from index.work.keeping import failed_indexes
from parsers.records import Kind, Message, Role

_KINDS = get_args(Kind)
_DEFAULT_LIMIT = 100
_AROUND_LIMIT = 9
_ONE_LINE_KINDS = ("tool_call", "attachment")
_ONE_LINE_CHARACTERS = 160
_NEIGHBOUR_CHARACTERS = 1200
_CENTRED_CHARACTERS = 4000
_MAX_SUBAGENTS = 20
_Natural = Annotated[int, Meta(ge=0, le=1 << 40)]


class Pager:
    def __init__(
        self,
        store: Store,
        visible: Condition,
        row: SessionRow,
        request: GetRequest,
        marked: list[str],
    ) -> None:
        """`marked` is what long messages are centred on, most telling first."""
        self._store, self._row, self._request, self._marked = store, row, request, marked
        self._role = request.role
        # The default view shows no message of these two roles.
        include = request.include or (["all"] if self._role in ("tool", "system") else [])
        # A bit for each kind that is read in full; none stands for the default view.
        self._kinds = sum(
            1 << bit for bit, kind in enumerate(_KINDS) if kind in include or "all" in include
        )
        self._page = SessionPage(session_info(row, METADATA_BYTES), [], row.size - 1)
        if not request.cursor:
            children = brief_sessions(
                store, visible.also("parent_id = ?", row.id), "ORDER BY created_at, id"
            )
            self._page.subagents = list(children.values())[:_MAX_SUBAGENTS]
            for child in self._page.subagents:
                child.working_dir = child.project = child.parent_id = None
            if len(children) > _MAX_SUBAGENTS:
                self._page.add_notice(
                    f"{len(children) - _MAX_SUBAGENTS} more subagents are not listed; "
                    "a search finds them."
                )
        self._room = PAGE_BYTES - json_size(self._page)
        self._shortened = False

    def page(self) -> SessionPage:
        request = self._request
        if request.cursor:
            mark, index, offset, kinds, role = read_cursor(
                request.cursor, tuple[int, _Natural, _Natural, _Natural, Role | None]
            )
            if mark != self._row.key & 0xFFFF:
                raise BadRequest(WRONG_CURSOR)
            self._kinds, self._role = self._kinds or kinds, self._role or role
            self._read_on(index, offset)
        elif request.around is not None and self._row.size:
            if request.start is not None:
                raise BadRequest("Give either around or start, not both.")
            self._read_around(request.around)
        elif (start := request.start or 0) < 0:
            last = list(islice(self._shown(self._row.size - 1, -1), min(-start, self._row.size)))
            self._read_on(last[-1][0] if last else 0, 0)
        else:
            self._check_index("start", start)
            self._read_on(start, 0)
        if self._shortened:
            self._page.add_notice(
                "A message with a length is shown in part; "
                'read it whole with start=<its index>, include=["all"].'
            )
        return self._page

    def _check_index(self, name: str, index: int) -> None:
        if index >= self._row.size and index:
            raise BadRequest(
                f"{name}={index} is past the end: this session has {self._row.size} messages, "
                "from index 0."
            )

    def _is_shown(self, message: Message) -> bool:
        if self._role and message.role != self._role:
            return False
        if self._kinds:
            return bool(self._kinds >> _KINDS.index(message.kind) & 1)
        return message.kind == "text" or message.kind in _ONE_LINE_KINDS

    def _shown(self, index: int, step: int = 1) -> Iterator[tuple[int, Message]]:
        return (
            pair
            for pair in messages_from(self._store, self._row.key, index, step)
            if self._is_shown(pair[1])
        )

    def _continue_at(self, index: int, offset: int = 0) -> None:
        self._page.next_cursor = write_cursor(
            self._row.key & 0xFFFF, index, offset, self._kinds, self._role
        )

    def _read_on(self, first: int, offset: int) -> None:
        messages = self._page.messages
        # A message that the last page began is finished, whatever its kind.
        begun = list(islice(messages_from(self._store, self._row.key, first), 1)) if offset else []
        for index, message in chain(begun, self._shown(first + len(begun))):
            if len(messages) == (self._request.limit or _DEFAULT_LIMIT):
                return self._continue_at(index)
            is_begun = index == first and offset > 0
            info = (
                self._part(index, message, offset, PAGE_BYTES)
                if is_begun
                else self._info(index, message)
            )
            if json_size(info) > self._room:
                if messages:
                    return self._continue_at(index)
                info = self._fitted(index, message, info.offset)
                messages.append(info)
                return self._continue_at(index, info.offset + len(info.content))
            self._take(info)
        return None

    def _read_around(self, centre: int) -> None:
        self._check_index("around", centre)
        _, message = next(messages_from(self._store, self._row.key, centre))
        target = (
            self._centred(centre, message, _CENTRED_CHARACTERS)
            if self._marked
            else self._part(centre, message, 0, PAGE_BYTES)
        )
        if json_size(target) > self._room:
            if not self._marked:
                self._page.messages.append(target := self._fitted(centre, message, 0))
                return self._continue_at(centre, len(target.content))
            while json_size(target) > self._room:
                target = self._centred(centre, message, len(target.content) // 2)
        self._take(target)
        sides = [self._shown(centre - 1, -1), self._shown(centre + 1)]
        last = centre
        while sides and len(self._page.messages) < (self._request.limit or _AROUND_LIMIT):
            side = sides.pop(0)
            if pair := next(side, None):
                info = self._info(*pair, _NEIGHBOUR_CHARACTERS)
                if json_size(info) <= self._room:
                    self._take(info)
                    last = max(last, info.index)
                    sides.append(side)
        self._page.messages.sort(key=lambda info: info.index)
        if next(self._shown(last + 1), None):
            self._continue_at(last + 1)
        return None

    def _take(self, info: MessageInfo) -> None:
        self._room -= json_size(info) + 2
        self._page.messages.append(info)

    def _info(self, index: int, message: Message, characters: int = PAGE_BYTES) -> MessageInfo:
        if not self._kinds and message.kind in _ONE_LINE_KINDS:
            info = self._part(index, message, 0, _ONE_LINE_CHARACTERS)
            info.content = " ".join(info.content.split())
            self._shortened |= info.length is not None
            return info
        if self._marked and not self._request.cursor:
            return self._centred(index, message, min(characters, _CENTRED_CHARACTERS))
        self._shortened |= characters < min(len(message.content), PAGE_BYTES)
        return self._part(index, message, 0, characters)

    def _centred(self, index: int, message: Message, characters: int) -> MessageInfo:
        spare = len(message.content) - characters
        if spare <= 0:
            return self._part(index, message, 0, characters)
        self._shortened = True
        start, end = best_place(message.content, self._marked, characters // 4, thorough=True)
        return self._part(
            index,
            message,
            min(max(start - max(characters - (end - start), 0) // 2, 0), spare),
            characters,
        )

    @cached_property
    def _failed(self) -> set[int]:
        return failed_indexes(self._store, self._row.key)

    def _part(self, index: int, message: Message, offset: int, characters: int) -> MessageInfo:
        info = message_info(index, message)
        info.metadata = bounded(info.metadata, METADATA_BYTES)
        info.failed = message.kind in ("tool_call", "tool_result") and index in self._failed
        if offset or len(message.content) > characters:
            info.content, info.offset, info.length = (
                message.content[offset : offset + characters],
                offset,
                len(message.content),
            )
        return info

    def _fitted(self, index: int, message: Message, offset: int) -> MessageInfo:
        info = self._part(index, message, offset, PAGE_BYTES)
        while (size := json_size(info)) > self._room and len(info.content) > 1:
            info = self._part(
                index, message, offset, max(len(info.content) * self._room // size - 20, 1)
            )
        return info
