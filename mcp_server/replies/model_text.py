"""A result as compact text for a model."""

from index.api.results import DeletedSession, Result, SavedSession, SessionList, SessionPage
from index.api.search import SearchResults
from mcp_server.replies.quotation import shown_name
from mcp_server.replies.search_text import search_lines
from mcp_server.replies.session_text import list_lines, page_lines


def model_text(result: Result) -> str:
    if isinstance(result, SearchResults):
        lines = search_lines(result)
    elif isinstance(result, SessionList):
        lines = list_lines(result)
    elif isinstance(result, SessionPage):
        lines = page_lines(result)
    elif isinstance(result, SavedSession):
        lines = [
            f"Saved {result.session.id}: "
            f"{shown_name(result.session)} ({result.session.message_count} messages)."
        ]
    else:
        assert isinstance(result, DeletedSession)
        lines = [f"Deleted {result.deleted}."]
    if result.notice and not isinstance(result, SearchResults):
        lines.append(f"Notice: {result.notice}")
    if cursor := getattr(result, "next_cursor", None):
        lines.append(f"More: repeat the call with cursor={cursor}")
    return "\n".join(lines)
