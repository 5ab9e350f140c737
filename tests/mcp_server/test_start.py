"""The command starts inside other people's projects, whose modules may bear our names."""

import os

import pytest

from index.api.errors import BadRequest
from index.api.requests import SaveRequest
from tests.support.product import run
from tests.support.transcripts import Transcript


@pytest.mark.parametrize("import_path", [".", "{project}", f"{os.pathsep}elsewhere"])
def test_a_project_s_own_modules_are_never_imported(home, tmp_path, import_path):
    project = tmp_path / "project"
    project.mkdir()
    for name in ("index", "parsers", "mcp_server", "click", "markdown_it", "json"):
        (project / f"{name}.py").write_text("open('imported', 'w').close()", encoding="utf-8")
    # Enough for a worker, and the HTML export starts a process of its own too.
    for text in ("another plan", "the **walrus** plan"):
        session = Transcript(home).user("hi").assistant(text).write(b" " * (9 << 20))
    env = {**os.environ, "PYTHONPATH": import_path.format(project=project)}
    assert session.id in run("search", "walrus", cwd=project, env=env).stdout
    page = run("export", session.id, "--format", "html", cwd=project, env=env).stdout
    assert "<strong>walrus</strong>" in page
    assert not (project / "imported").exists()


def test_a_request_with_a_wrong_role_cannot_be_made():
    with pytest.raises(BadRequest, match="Use one of: user, assistant, system, tool"):
        SaveRequest(messages=[{"role": "human", "content": "hi"}])
