"""A list of sessions, or a page of one, as text for a model."""

from index.api.hints import command_line
from index.api.results import SessionInfo, SessionList, SessionPage
from mcp_server.replies.quotation import inert, message_heading, quoted, shown_name, summary_line
from mcp_server.replies.work_text import outcome_lines, overview_lines
from mcp_server.wording import counted


def _described(session: SessionInfo) -> str:
    is_worktree = session.project and session.project != session.working_dir
    project = f"project {session.project}" if is_worktree else ""
    return summary_line(session, session.app, project, f"{session.message_count} messages")


def list_lines(result: SessionList) -> list[str]:
    noun, count = "sessions", len(result.outcomes or result.projects or result.sessions)
    if result.projects is not None:
        noun = "projects"
        lines = [
            inert(" ".join(f"{each.name} | {each.path}".splitlines()))
            + f" | {counted(each.sessions, 'session')} | {each.updated_at[:16]}Z"
            for each in result.projects
        ]
    else:
        lines = [_described(session) for session in result.sessions]
    if shared := [result.shared[name] for name in ("app", "project") if name in result.shared]:
        lines.append(inert(" ".join(f"All of these: {' | '.join(shared)}".splitlines())))
    for session in result.outcomes or []:
        lines.append(summary_line(session, session.app, session.project or ""))
        lines += outcome_lines(session.outcome) if session.outcome else []
    if not lines:
        return [
            f"{result.total} {noun}. Try fewer filters; "
            f"`{command_line('status')}` shows what was looked for."
        ]
    return [quoted(lines), f"{count} of {result.total} {noun}, {result.order}."]


def page_lines(page: SessionPage) -> list[str]:
    session = page.session
    facts = {
        "started": session.created_at,
        "last index": page.last_index,
        "resume": session.resume,
        **session.metadata,
    }
    lines = [
        _described(session),
        inert("; ".join(f"{name}: {value}" for name, value in facts.items() if value is not None)),
    ]
    lines += [inert(f"subagent {child.id}: {shown_name(child)}") for child in page.subagents]
    if page.overview:
        lines += overview_lines(page.overview, session.working_dir)
    time = None
    for message in page.messages:
        # The time is given when the minute changes.
        minute = message.timestamp and f"{message.timestamp[:16]}Z"
        lines += [
            message_heading(message, minute if minute != time else None),
            inert(message.content),
        ]
        time = minute
    return [quoted(lines), "Read-only." if session.read_only else "Saved session."]
