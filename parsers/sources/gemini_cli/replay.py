"""Replays a recording into what the person saw.

Gemini CLI's own replay gives the model's context, which compression shortens and rewords. Here
the first full wording stays, and a rewritten history adds only its recap.
"""

from collections.abc import Iterator

import msgspec
from xxhash import xxh3_128_intdigest

from parsers.shapes.gemini import text_of
from parsers.shapes.json_text import Record, as_dict, as_list, as_text, load_json
from parsers.shapes.pieces import emptying
from parsers.shapes.times import parse_time

RECAP_OPENINGS = ("<scratchpad>", "<state_snapshot>")
# A compressed history is written in one go, straight after its recap.
_REWRITE_SECONDS = 0.25


class Replay:
    def __init__(self) -> None:
        self.header: Record = {}
        self.types: set[str] = set()
        self.rewound: set[str] = set()
        self.injected: set[str] = set()
        # As JSON, which takes less than half the memory.
        self._records: dict[str, bytes] = {}
        self._standing: dict[str, None] = {}
        self._by_wording: dict[int, str] = {}
        self._originals: dict[str, str] = {}
        self._recap_time: float | None = None

    def take(self, line: Record) -> None:
        if "$rewindTo" in line:
            self._rewind(as_text(line["$rewindTo"]))
        elif "$patch" in line:
            self._recap_time = None
            patch = as_dict(line["$patch"])
            for update in (patch, *as_list(patch.get("updates"))):
                self._fill_in(as_dict(update))
        elif "id" in line:
            self._add(line, is_rewrite=False)
        else:
            fields = as_dict(line.get("$set", line))
            self.header |= fields
            is_rewrite = bool(self._by_wording)
            for record in map(as_dict, as_list(fields.get("messages"))):
                if str(record.get("id")) in self._records:
                    self._fill_in(record)
                else:
                    self._add(record, is_rewrite)
            self._recap_time = None

    def finish(self) -> Iterator[tuple[str, Record]]:
        """Hands over the records, with their ids."""
        records = list(self._records.items())
        self._records, self._by_wording, self._standing = {}, {}, {}
        return ((own_id, load_json(data)) for own_id, data in emptying(records))

    def _add(self, record: Record, is_rewrite: bool) -> None:
        own_id = str(record.get("id") or f"#{len(self._records)}")
        if own_id in self._originals:
            return
        kind, text = as_text(record.get("type")), text_of(record.get("content"))
        wording = xxh3_128_intdigest(f"{kind}\0{text}".encode())
        if own_id not in self._records:
            time = parse_time(record.get("timestamp"))
            if kind == "user" and text.startswith(RECAP_OPENINGS):
                self._recap_time, is_rewrite = time, True
            elif time and self._recap_time and abs(time - self._recap_time) < _REWRITE_SECONDS:
                is_rewrite = True
            if is_rewrite and text and wording in self._by_wording:
                self._originals[own_id] = self._by_wording[wording]
                return
            if is_rewrite:
                self.injected.add(own_id)
            self._standing[own_id] = None
        self.types.add(kind)
        self._records[own_id] = msgspec.json.encode(record)
        self._by_wording[wording] = own_id

    def _rewind(self, target: str) -> None:
        target = self._originals.get(target, target)
        while self._standing:
            last, _ = self._standing.popitem()
            self.rewound.add(last)
            if last == target:
                break

    def _fill_in(self, update: Record) -> None:
        if (own_id := str(update.get("id"))) not in self._records:
            return
        record = load_json(self._records[own_id])
        if len(text_of(update.get("content"))) > len(text_of(record.get("content"))):
            record["content"] = update["content"]
        results = {
            as_text(c.get("id")): c.get("result")
            for c in map(as_dict, as_list(update.get("toolCalls")))
        }
        for call in map(as_dict, as_list(record.get("toolCalls"))):
            call["result"] = call.get("result") or results.get(as_text(call.get("id")))
        self._records[own_id] = msgspec.json.encode(record)
