"""Reads chats from the editor's database.

It can be tens of gigabytes and holds login tokens, so it is only ever asked for ranges of keys.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from parsers.contract import Unit
from parsers.problems import newer_format
from parsers.records import Kind, Message, Parsed, Problem, Session, present
from parsers.shapes.editors import uri_path
from parsers.shapes.json_text import Record, as_dict, as_list, as_text, json_or_text
from parsers.shapes.messages import Tally, said, with_images
from parsers.shapes.pieces import in_pieces
from parsers.shapes.prompts import recap
from parsers.shapes.sqlite import read_only, table_names
from parsers.shapes.times import parse_time
from parsers.shapes.tools import plain_text, tool_call, tool_result
from parsers.shapes.whereabouts import Whereabouts
from parsers.sources.cursor.catalog import COMPOSERS, catalog_of, listed_folders, stored_json

_FIDELITY = 2
_SUMMED_UP_TO = "truncationLastBubbleIdInclusive"
_BUBBLES = "key >= 'bubbleId:' || c.id || ':' AND key < 'bubbleId:' || c.id || ';'"
# Unlike `length`, `octet_length` does not load the value.
_SIZE = "octet_length" if sqlite3.sqlite_version_info >= (3, 43) else "length"


def fingerprints(path: Path) -> dict[str, str]:
    """Replacing a value gives it a new rowid, which the key's index holds."""
    with read_only(path) as database:
        if "cursorDiskKV" not in table_names(database):
            return {}
        rows = database.execute(
            f"SELECT id, place, size,"
            f" (SELECT count(*) || ':' || max(rowid) FROM cursorDiskKV WHERE {_BUBBLES}) AS tally,"
            f" (SELECT {_SIZE}(value) FROM cursorDiskKV WHERE rowid ="
            f"   (SELECT max(rowid) FROM cursorDiskKV WHERE {_BUBBLES})) AS latest"
            f" FROM (SELECT substr(key, 14) AS id, rowid AS place, {_SIZE}(value) AS size"
            f"       FROM cursorDiskKV WHERE {COMPOSERS}) c"
        ).fetchall()
        folders = listed_folders(database)
        return {
            row["id"]: repr([*row.values(), folders.get(row["id"])])
            for row in rows
            if row["size"] and (row["tally"] or not _is_draft(database, row["place"]))
        }


def _is_draft(database: sqlite3.Connection, rowid: int) -> bool:
    query = "SELECT 1 FROM cursorDiskKV WHERE rowid = ? AND instr(CAST(value AS TEXT), 'bubbleId')"
    return not database.execute(query, (rowid,)).fetchone()


@in_pieces
def read(unit: Unit) -> Iterator[Parsed]:
    tally, where = Tally(), Whereabouts()
    messages: list[Message] = []
    problems, unknown = [], set()
    with read_only(unit.path) as database:
        chat = stored_json(database, "cursorDiskKV", f"composerData:{unit.key}")
        if chat is not None and not isinstance(chat, dict):
            raise ValueError("its record is not valid JSON")
        chat = as_dict(chat)
        where.move(None, as_text(chat.get("createdOnBranch")))
        summary = as_dict(as_dict(chat.get("latestConversationSummary")).get("summary"))
        # Early versions keep the bubbles in the chat's own record.
        listed = as_list(chat.get("fullConversationHeadersOnly") or chat.get("conversation"))
        for header in map(as_dict, listed):
            bubble = stored_json(
                database, "cursorDiskKV", f"bubbleId:{unit.key}:{header.get('bubbleId')}"
            )
            if bubble is not None and not isinstance(bubble, dict):
                problems.append(
                    Problem(unit.where, f"bubble {header.get('bubbleId')} skipped: not valid JSON")
                )
            elif (bubble := header | as_dict(bubble)).get("type") in (1, 2):
                messages += where.marked(list(_messages(bubble, tally)))
                if summary and bubble.get("bubbleId") == summary.get(_SUMMED_UP_TO):
                    messages += recap(summary.pop("summary", None), None, {})
            else:
                unknown.add(str(bubble.get("type")))
    yield from problems
    if not messages:
        if unknown:
            yield newer_format(unit.where, unknown)
        return
    messages += recap(summary.get("summary"), None, {})
    # Only the first and the latest branch are recorded.
    where.move(None, as_text(chat.get("lastMessageSentOnBranch")))
    where.marked([m for m in messages if (m.role, m.kind) == ("user", "text")][-1:])
    known = catalog_of(unit.path)
    parent = as_text(
        as_dict(chat.get("subagentInfo")).get("parentComposerId")
    ) or known.parents.get(unit.key)
    own_folder = uri_path(as_dict(chat.get("workspaceIdentifier")).get("uri"))
    yield Session(
        source="cursor",
        external_id=unit.key,
        title=as_text(chat.get("name")) or None,
        working_dir=own_folder or known.folders.get(unit.key),
        created_at=parse_time(chat.get("createdAt")),
        updated_at=parse_time(chat.get("lastUpdatedAt")),
        parent_id=f"cursor_{parent}" if parent else None,
        messages=messages,
        fidelity=_FIDELITY,
        # Its token counts are not to be trusted.
        metadata={
            "model": tally.model or as_text(as_dict(chat.get("modelConfig")).get("modelName")),
            "branch": where.branch,
        },
    )


def _messages(bubble: Record, tally: Tally) -> Iterator[Message]:
    time, ids = parse_time(bubble.get("createdAt")), present(id=as_text(bubble.get("bubbleId")))
    metadata = ids | tally.reply(as_dict(bubble.get("modelInfo")).get("modelName"))
    if bubble["type"] == 1:
        kind: Kind = "context" if bubble.get("isSimulatedMsg") else "text"
        prompt = said("user", kind, bubble.get("text"), time, ids)
        yield from with_images(prompt, len(as_list(bubble.get("images"))), time, ids)
        return
    thoughts = [bubble.get("thinking"), *as_list(bubble.get("allThinkingBlocks"))]
    for thought in dict.fromkeys(as_text(as_dict(each).get("text", each)) for each in thoughts):
        yield from said("assistant", "thinking", thought, time, metadata)
    yield from said("assistant", "text", bubble.get("text"), time, metadata)
    tool = as_dict(bubble.get("toolFormerData"))
    if name := tool.get("name"):
        call_id = tool.get("toolCallId")
        # Either can be the only one that holds an edit's text.
        spellings = [json_or_text(tool.get(key)) for key in ("params", "rawArgs")]
        arguments = max(spellings, key=lambda each: len(plain_text(each)))
        yield tool_call(name, arguments, call_id, time, metadata)
        result = json_or_text(tool.get("result") or tool.get("error"))
        status = tool.get("status"), as_dict(tool.get("additionalData")).get("status")
        failed = "error" in status or any(map(as_dict(result).get, ("exitCodeV2", "exitCode")))
        if (output := plain_text(result)) or failed:
            yield tool_result(output, call_id, time, ids, failed)
