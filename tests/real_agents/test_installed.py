"""Real agents that know this server only from `install`. Each is skipped if it is not on PATH."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.parsers.sources.made.files import put
from tests.real_agents import programs
from tests.real_agents.scripted_model import DIALECTS, MODEL, scripted_model
from tests.support.product import run, run_json
from tests.support.transcripts import Transcript

PAST_ANSWER = "A pangolin holds the lock."
SEARCH = {"query": "pangolin"}


def goose(address):
    env = {"GOOSE_PROVIDER": "openai", "GOOSE_MODEL": MODEL, "GOOSE_MODE": "auto"}
    env |= {"GOOSE_TELEMETRY_OFF": "1", "GOOSE_DISABLE_KEYRING": "1"}
    env |= {"OPENAI_HOST": address, "OPENAI_API_KEY": "unused"}
    return programs.Setup(["goose", "run", "--text"], [], {}, env)


def codex(address):
    """It would go ahead without a server that takes over a second to start."""
    setup = programs.codex(address)
    return setup._replace(start=[*setup.start, "-c", "mcp_optional_startup_grace_ms=0"])


class Agent:
    """`requests` are what its model was sent. `change` edits each event of the model's replies."""

    def __init__(self, home):
        self.home, self.project = home, home.resolve() / "shop"
        self.project.mkdir()
        self.past = Transcript(home, cwd=str(self.project)).user("Why does checkout hang?")
        self.past.assistant(PAST_ANSWER)
        self.requests, self.change = [], lambda event: event

    @contextmanager
    def installed(self, program, *arguments):
        def recorded(dialect):
            def answer(request):
                self.requests.append(request)
                return map(self.change, dialect(request))

            return answer

        with scripted_model({mark: recorded(each) for mark, each in DIALECTS.items()}) as address:
            setup = program(address)
            if not (executable := shutil.which(setup.start[0])):
                pytest.skip(f"{setup.start[0]} is not on PATH")
            for name, content in setup.files.items():
                put(self.home / name, content)
            # Gemini CLI starts servers and hooks only there.
            trusted = json.dumps({str(self.project): "TRUST_FOLDER"})
            put(self.home / ".gemini" / "trustedFolders.json", trusted)
            run("install", *arguments)
            # The entry has to lead to the data folder.
            env = {name: value for name, value in os.environ.items() if name != "CHAT_HISTORY_DIR"}
            self.start = [executable, *setup.start[1:]]
            self.options = {"cwd": self.project, "env": env | setup.env, "encoding": "utf-8"}
            yield

    def ask(self, *words):
        done = subprocess.run(
            [*self.start, *words], input="", capture_output=True, timeout=120, **self.options
        )
        assert done.returncode == 0, done.stderr
        return json.dumps(self.requests[-1])


@pytest.fixture
def agent(home):
    return Agent(home)


@pytest.mark.parametrize(
    ("client", "program"),
    [
        ("claude-code", programs.claude_desktop),
        ("goose", goose),
        ("codex", codex),
        ("gemini", programs.gemini_cli),
        ("copilot", programs.copilot),
        ("opencode", programs.opencode),
    ],
)
def test_its_model_gets_the_brief_unasked_and_that_is_not_indexed_again(agent, client, program):
    with agent.installed(program, client, "--recall"):
        # This stands in for the person's approval under /hooks.
        trust = ["--dangerously-bypass-hook-trust"] if client == "codex" else []
        sent = agent.ask(*trust, "How many kumquats?")
    assert PAST_ANSWER in sent and "chat_history_search" in sent
    assert run_json("search", "kumquats", "--role", "user", "--kind", "text")["total"] == 1
    for more in ((), ("--kind", "context")):
        found = run_json("search", "pangolin", *more)["results"]
        assert {hit["session"]["id"] for hit in found} <= {agent.past.id}


def test_cline_offers_the_tools(agent):
    with agent.installed(programs.cline, "cline"):
        assert "chat_history_search" in agent.ask("How many kumquats?")


def test_codex_does_not_find_its_own_session(agent):
    def search(event):
        if event.get("item", {}).get("type") == "function_call":
            event["item"] |= {"name": "chat_history_search", "namespace": "mcp__chat_history"}
            event["item"]["arguments"] = json.dumps(SEARCH)
        return event

    agent.change = search
    with agent.installed(codex, "codex"):
        sent = agent.ask("What of the pangolin?")
        assert "1 earlier session" in sent and PAST_ANSWER not in json.dumps(agent.requests[0])
        # By its second turn the session is surely stored.
        (own,) = run_json("list", "--source", "codex")["sessions"]
        agent.ask("resume", "--last", "And the pangolin now?")
    reply = json.dumps(agent.requests[-1]["input"][-1]["output"])
    assert PAST_ANSWER in reply and "What of the" not in reply
    assert f"though it matches: {own['id']}" in reply


def test_claude_code_finds_the_conversation_before_clear_and_not_its_own(agent):
    tool = "mcp__chat-history__chat_history_search"

    def search(event):
        if event.get("content_block", {}).get("type") == "tool_use":
            event["content_block"]["name"] = tool
        if "partial_json" in event.get("delta", {}):
            event["delta"]["partial_json"] = json.dumps(SEARCH)
        return event

    agent.change = search
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    with agent.installed(programs.claude_desktop, "claude-code"):
        command = [*agent.start, *streams, "--allowedTools", tool]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, **agent.options) as claude:
            for text in ("A pangolin in the attic", "/clear", "A pangolin in the cellar", "Again"):
                run("index")
                prompt = {"type": "user", "message": {"role": "user", "content": text}}
                print(json.dumps(prompt), file=claude.stdin, flush=True)
                next(line for line in claude.stdout if json.loads(line)["type"] == "result")
            claude.communicate(timeout=60)
    messages = map(json.dumps, agent.requests[-1]["messages"][::-1])
    reply = next(message for message in messages if "tool_result" in message)
    assert "attic" in reply and "cellar" not in reply
