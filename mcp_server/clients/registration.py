"""This server's entry and hook in one client's configuration."""

import shutil
from functools import cached_property
from typing import Any, Literal

import msgspec

from index.api.errors import HistoryError
from index.api.hints import PROGRAM, command_line, shell_line
from index.config.data_folder import DATA_VARIABLE
from mcp_server.clients.config_file import ConfigFile
from mcp_server.clients.entries import Entry, entries_in, section_of
from mcp_server.clients.hooks import HOOK_OPTION
from mcp_server.clients.known import ENTRY_NAME, Client
from mcp_server.clients.launch import Launch
from parsers.contract import Home
from parsers.shapes.sidecars import settings_text

RECALL_OPTION = "--recall"


class Registration:
    """Changes stay in memory until each of `files` is saved."""

    def __init__(self, client: Client, home: Home) -> None:
        self.client, self._home = client, home
        self.config = ConfigFile(client.config(home), client.allows_trailing_commas)
        self.files = [self.config]

    def entries(self) -> list[Entry]:
        return entries_in(self.config, self.client)

    def add(self, launch: Launch, recall: bool | None = None) -> None:
        """An entry that is already there keeps its options, and with None its recall too."""
        entry = next(iter(self.entries()), None)
        options = entry.options if entry else []
        if self.client.reads_brief_in_instructions and recall is not None:
            options = [word for word in options if word != RECALL_OPTION]
            if recall:
                options.append(RECALL_OPTION)
        start = self.client.start(launch.command, options)
        if entry:
            self._update(entry, start, launch.env)
        else:
            self._create(start | ({self.client.env_key: launch.env} if launch.env else {}))
        if recall is False:
            self._remove_hook()
        elif self.client.hook and (recall or self._has_hook()):
            command = shell_line(launch.command, "brief", HOOK_OPTION, self.client.name)
            self.client.hook.put(self._hook_file, command)

    def _create(self, settings: dict[str, Any]) -> None:
        section = section_of(self.config, self.client)
        if self.config.table(*section).get(ENTRY_NAME):
            raise self.config.refusal(
                f"its entry {ENTRY_NAME} starts another program", "Rename that and try again."
            )
        self.config.put((*section, ENTRY_NAME), {**self.client.defaults, **settings})

    def _update(self, entry: Entry, start: dict[str, Any], env: dict[str, str]) -> None:
        for key, value in start.items():
            if value != (self.config.table(*entry.start_place).get(key) or []):
                self.config.put((*entry.start_place, key), value)
        for variable, value in env.items():
            self.config.put((*entry.start_place, self.client.env_key, variable), value)
        for key, off in entry.switched_off.items():
            self.config.put((*entry.place, key), not off)

    def remove(self) -> None:
        for entry in self.entries():
            self.config.remove(entry.place)
        self._remove_hook()

    def has_recall(self) -> bool:
        return self._has_hook() or any(RECALL_OPTION in entry.options for entry in self.entries())

    def _has_hook(self) -> bool:
        """A file that does not name us is not parsed, and may be broken."""
        hook = self.client.hook
        is_named = hook and PROGRAM in settings_text(hook.file(self._home))
        return bool(hook and is_named and hook.is_in(self._hook_file))

    def _remove_hook(self) -> None:
        if self.client.hook and self._has_hook():
            self.client.hook.remove(self._hook_file)

    @cached_property
    def _hook_file(self) -> ConfigFile:
        assert self.client.hook is not None
        if (path := self.client.hook.file(self._home)) != self.config.path:
            self.files.append(ConfigFile(path))
        return self.files[-1]


class ClientStatus(msgspec.Struct):
    name: str
    label: str
    config: str
    state: Literal["not found", "not set up", "set up", "broken"]
    command: str | None = None
    # The data folder that the entry names, if it does.
    data_folder: str | None = None
    problem: str | None = None
    recall: bool = False


def client_status(client: Client, home: Home) -> ClientStatus:
    status = ClientStatus(client.name, client.label, str(client.config(home)), "not found")
    if client.is_found(home):
        status.state = "not set up"
    remedy = f"Run `{command_line('install', client.name)}`."
    try:
        registration = Registration(client, home)
        if entry := next(iter(registration.entries()), None):
            status.state, status.command = "set up", entry.command
            status.data_folder = str(entry.env.get(DATA_VARIABLE) or "") or None
            if not shutil.which(entry.command):
                status.problem = f"Its command, {entry.command}, cannot be run. {remedy}"
            elif entry.switched_off:
                status.problem = f"Its entry is switched off. {remedy}"
        status.recall = registration.has_recall()
    except HistoryError as error:
        status.problem = str(error)
    if status.problem:
        status.state = "broken"
    return status
