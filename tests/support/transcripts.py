"""Made-up Claude Code transcripts, written where Claude Code writes them."""

import json
import re
import uuid
from datetime import datetime, timedelta


class Transcript:
    """Each method appends lines to the file at once, and returns the transcript."""

    def __init__(self, home, cwd="/work/shop", start="2026-03-01T09:00:00", name=None, agent=None):
        project = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", cwd)
        count = 0 if name else len(list(home.glob(".claude/projects/*/*.jsonl")))
        self.uuid = name or str(uuid.uuid5(uuid.NAMESPACE_URL, f"{cwd} {start} {count}"))
        self.id = f"claude_{self.uuid}" + (f"_{agent}" if agent else "")
        relative = f"{self.uuid}/subagents/agent-{agent}" if agent else self.uuid
        self.path = project / f"{relative}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        self._home, self._cwd, self._agent = home, cwd, agent
        self._time = datetime.fromisoformat(start)
        self._count = 0

    def line(self, role, content, **fields):
        """The next line's bytes, without writing them."""
        self._count += 1
        self._time += timedelta(seconds=1)
        record = {
            "type": role,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.id} {self._count}")),
            "parentUuid": None,
            "sessionId": self.uuid,
            "cwd": self._cwd,
            "timestamp": f"{self._time.isoformat()}.000Z",
            "message": {"role": role, "content": content},
            **({"isSidechain": True, "agentId": self._agent} if self._agent else {}),
            **fields,
        }
        return json.dumps(record).encode() + b"\n"

    def write(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def at(self, time):
        self._time = datetime.fromisoformat(time)
        return self

    def user(self, text, **fields):
        return self.write(self.line("user", text, **fields))

    def assistant(self, text):
        return self.write(self.line("assistant", [{"type": "text", "text": text}]))

    def thinking(self, text):
        return self.write(self.line("assistant", [{"type": "thinking", "thinking": text}]))

    def tool(self, name, arguments, output):
        call_id = f"toolu_{self._count}"
        call = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
        return self.write(self.line("assistant", [call]) + self.line("user", [result]))

    def title(self, text):
        return self.write(
            json.dumps({"type": "custom-title", "customTitle": text}).encode() + b"\n"
        )

    def subagent(self, agent="a1b2c3"):
        return Transcript(self._home, self._cwd, self._time.isoformat(), self.uuid, agent)
