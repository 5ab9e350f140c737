"""`brief --hook`: answers a client's session-start event, within the scope of its entry."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import Any, NoReturn

from index.api.requests import Scope
from index.config.data_folder import DATA_VARIABLE
from index.service import History
from mcp_server.cli.serving import scope_in
from mcp_server.clients.config_file import ConfigFile
from mcp_server.clients.entries import Entry, entries_in
from mcp_server.clients.known import Client, client_named
from mcp_server.clients.registration import Registration
from mcp_server.current_folder import current_folder
from mcp_server.recall import unasked_brief
from parsers.contract import Home
from parsers.shapes.json_text import as_dict, as_text

# Less than the timeout that the client is given, after which it would report an error.
_LONGEST_SECONDS = 3


def answer_hook(client_name: str) -> NoReturn:
    """Whatever goes wrong, the session starts as if there were no history."""
    Timer(_LONGEST_SECONDS, os._exit, [0]).start()
    with suppress(Exception):
        client = client_named(client_name)
        event = as_dict(json.loads(sys.stdin.buffer.read() or b"{}"))
        if client.hook and (text := _brief(client, event)):
            print(json.dumps(client.hook.answer(text)), flush=True)
    os._exit(0)


def _brief(client: Client, event: dict[str, Any]) -> str | None:
    assert client.hook is not None
    # Cursor and VS Code run other clients' hooks too, and have entries and scopes of their own.
    is_borrowed = "cursor_version" in event and client.name != "cursor"
    if is_borrowed or event.get("source") not in (None, *client.hook.occasions):
        return None
    roots = event.get("workspace_roots") or [None]
    folder = as_text(event.get("cwd") or roots[0]) or current_folder()
    if not folder:
        return None
    project = (client.name == "claude-code" and os.environ.get("CLAUDE_PROJECT_DIR")) or folder
    registration = Registration(client, Home.current())
    own = [entry for entry in registration.entries() if not entry.switched_off]
    if not own or (local := _project_entries(registration, Path(project), own[0])) is None:
        return None
    with suppress(OSError):
        # A relative `--working-dir` starts where the server does.
        os.chdir(project)
    limits = {scope_in(entry.options) for entry in (*own, *local)} - {Scope()}
    stores = {str(entry.env.get(DATA_VARIABLE)) for entry in (*own, *local)}
    if len(limits) > 1 or len(stores) > 1:
        return None
    # A repository's files may narrow the scope, but only the person's own entry sets variables.
    os.environ.update({name: os.path.expandvars(str(value)) for name, value in own[0].env.items()})
    return unasked_brief(History(scope=next(iter(limits), None)), folder)


def _project_entries(registration: Registration, project: Path, own: Entry) -> list[Entry] | None:
    """Those that take the place of the user's entry here. None if this project has it off."""
    client, config = registration.client, registration.config
    assert client.hook is not None
    entries = []
    for folder in (project, *project.parents):
        # Claude Code keeps each project's own settings in the user's file.
        for place in {("projects", str(folder)), ("projects", folder.as_posix())}:
            if own.place[-1] in (config.table(*place).get("disabledMcpServers") or ()):
                return None
            entries += entries_in(config, client, *place)
        for file in (ConfigFile(folder / name) for name in client.hook.project_configs):
            if as_dict(file.table(client.section).get(own.place[-1])).get("enabled") is False:
                return None
            entries += entries_in(file, client)
    return entries
