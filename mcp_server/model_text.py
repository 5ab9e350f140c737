"""A result as compact text for a model, with recalled words fenced off as a quotation."""

from xxhash import xxh32_hexdigest

from index.ingest.own_traffic import QUOTED_HISTORY
from index.results import (
    BriefSession,
    DeletedSession,
    MessageInfo,
    Result,
    SavedSession,
    SearchResults,
    SessionInfo,
    SessionList,
    SessionPage,
)
from index.source_names import source_label
from mcp_server.structured import READ_MORE


def model_text(result: Result) -> str:
    if isinstance(result, SearchResults):
        lines = _search(result)
    elif isinstance(result, SessionList):
        lines = _listing(result)
    elif isinstance(result, SessionPage):
        lines = _page(result)
    elif isinstance(result, SavedSession):
        lines = [
            f"Saved {result.session.id}: "
            f"{shown_name(result.session)} ({result.session.message_count} messages)."
        ]
    else:
        assert isinstance(result, DeletedSession)
        lines = [f"Deleted {result.deleted}."]
    if result.notice:
        lines.append(f"Notice: {result.notice}")
    if cursor := getattr(result, "next_cursor", None):
        lines.append(f"More: repeat the call with cursor={cursor}")
    return "\n".join(lines)


def shown_name(session: SessionInfo | BriefSession) -> str:
    return session.name or "(Untitled)"


def quoted(lines: list[str]) -> str:
    """The fence is one that the text does not hold, so nothing recalled can pose as the reply."""
    text = "\n".join(lines)
    fence = "history"
    if f"</{fence}" in text:
        fence += f"-{xxh32_hexdigest(text.encode())}"
    return f"{QUOTED_HISTORY}\n<{fence}>\n{text}\n</{fence}>"


def speaker(role: str, kind: str) -> str:
    return role if kind == "text" else kind if kind.startswith("tool") else f"{role} {kind}"


def _summary(session: SessionInfo | BriefSession, source: str, *more: str) -> str:
    parts = (
        session.id,
        shown_name(session),
        source,
        f"{session.updated_at[:16]}Z",
        session.working_dir,
        *more,
        session.parent_id and f"subagent of {session.parent_id}",
        session.archived and "archived",
    )
    return " | ".join([part for part in parts if isinstance(part, str) and part])


def _search(result: SearchResults) -> list[str]:
    if not result.results:
        return [f"{result.total} sessions match."]
    lines = []
    for hit in result.results:
        lines.append(
            _summary(
                hit.session,
                hit.session.source,
                f"also in {', '.join(hit.also_in)}" * bool(hit.also_in),
            )
        )
        lines += [
            f"  #{match.index} {speaker(match.role, match.kind)}: {match.snippet}"
            for match in hit.matches
        ]
    return [
        quoted(lines),
        f"{len(result.results)} of {result.total} matching sessions. {READ_MORE}",
    ]


def _described(session: SessionInfo) -> str:
    return _summary(
        session, source_label(session.source, session.metadata), f"{session.message_count} messages"
    )


def _listing(result: SessionList) -> list[str]:
    if not result.sessions:
        return [
            f"{result.total} sessions. Try fewer filters; "
            "`chat-history-mcp status` shows what was looked for."
        ]
    return [
        quoted([_described(session) for session in result.sessions]),
        f"{len(result.sessions)} of {result.total} sessions, newest first.",
    ]


def _page(page: SessionPage) -> list[str]:
    session = page.session
    facts = {
        "started": session.created_at,
        "last index": page.last_index,
        "resume": session.resume,
        **session.metadata,
    }
    lines = [
        _described(session),
        "; ".join(f"{name}: {value}" for name, value in facts.items() if value is not None),
    ]
    lines += [f"subagent {child.id}: {shown_name(child)}" for child in page.subagents]
    time = None
    for message in page.messages:
        # The time is given when the minute changes.
        minute = message.timestamp and f"{message.timestamp[:16]}Z"
        lines.append(
            f"{message_heading(message, minute if minute != time else None)}\n{message.content}"
        )
        time = minute
    return [quoted(lines), "Read-only." if session.read_only else "Saved session."]


def message_heading(message: MessageInfo, time: str | None) -> str:
    parts = [f"#{message.index}", speaker(message.role, message.kind)]
    if message.metadata.get("is_error"):
        parts.append("error")
    if time:
        parts.append(time)
    if message.length is not None:
        parts.append(f"part from {message.offset} of length {message.length}")
    return f"[{' '.join(parts)}]"
