"""Which spellings find one another, and which stay apart."""

import pytest

from tests.support.transcripts import Transcript


def sessions_saying(home, *texts):
    return [Transcript(home).user(f"Look at {text} please").id for text in texts]


@pytest.mark.parametrize(
    "query", ["getUserById", "get_user_by_id", "get user by id", '"get user by id"']
)
def test_an_identifier_is_found_in_any_of_its_spellings(home, tools, query):
    spellings = sessions_saying(
        home, "getUserById", "get_user_by_id", "get user by id", "GetUserByID"
    )
    sessions_saying(home, "the user whose id we get")
    assert set(tools.found(query)[:4]) == set(spellings)


@pytest.mark.parametrize(
    "texts",
    [
        ("C++", "C#", "C"),
        ("1.2.3", "1.2.30", "1.2", "3.2.1"),
        ("--force", "--force-with-lease", "-f"),
        ("src/auth/login.py", "src/login/auth.py", "lib/auth/login.py"),
        ("models/user.py", "models/users.py"),
        ("os.path.join", "path.os.join"),
        ("a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6a7b8c9d0", "a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6a7b8c9d1"),
        ("数据库迁移", "数据分析", "迁移数据"),
    ],
)
def test_technical_terms_are_distinct(home, tools, texts):
    for text, session in zip(texts, sessions_saying(home, *texts), strict=True):
        assert tools.found(text)[0] == session, text


@pytest.mark.parametrize(
    ("written", "query", "shown"),
    [
        ("Café Zürich", "cafe ZURICH", "Café"),
        ("cafe\u0301 noir", "café", "cafe\u0301"),
        ("Straße", "STRASSE", "Straße"),
        ("İstanbul", "istanbul", "İstanbul"),
        ("GitHub Actions", '"github actions"', "GitHub"),
        ("github actions", '"GitHub Actions"', "github"),
        ("max_retries exceeded", '"retries exceeded"', "retries"),
        ("max_retries", "maxretries", "max_retries"),
        ("我们使用PostgreSQL数据库", "postgresql", "PostgreSQL"),
        ("我们使用PostgreSQL数据库", "数据库", "数据库"),
        ("我们使用PostgreSQL数据库", "怎么用postgresql数据库", "数据库"),
        ("データベースを移行しました", "移行", "移行"),
        ("데이터베이스를 Docker로 옮겼다", "데이터베이스", "데이터베이스"),
        ("데이터베이스를 Docker로 옮겼다", "docker", "Docker"),
        ("Привет, миграция", "МИГРАЦИЯ", "миграция"),
        ("commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "9fceb02", "9fceb02"),
        ("src/auth/login.py:42", "login.py", "login.py"),
        ("release v2.10.0", "2.10.0", "2.10.0"),
        ("authentication failed", "authenticat*", "authentication"),
        ("the migrations ran", "migr*", "migrations"),
        ("she was studying", "studies", "studying"),
        ("12→func main", "func", "func"),
    ],
)
def test_a_spelling_is_found_and_shown_in_its_snippet(home, tools, written, query, shown):
    padding = "lorem ipsum dolor " * 200
    session = Transcript(home).user(f"{padding}{written} {padding}")
    Transcript(home).user(padding)
    result = tools.search(query)
    assert [hit["session"]["id"] for hit in result["results"]] == [session.id]
    assert shown in result["results"][0]["matches"][0]["snippet"]
    assert "spelling" not in result.get("notice", "")
    assert "phrase" not in result.get("notice", "")


def test_a_phrase_runs_across_passages_and_numbered_lines_but_not_across_messages(home, tools):
    across = Transcript(home).user("a " * 254 + "purple zebra")
    numbered = Transcript(home).tool("Read", {}, "a " * 100 + "\n   404→the purple\n   405→zebra\n")
    Transcript(home).user("a " * 254 + "purple").user("zebra")
    hits = tools.search('"purple zebra"')["results"]
    assert {hit["session"]["id"] for hit in hits} == {across.id, numbered.id}
    assert all("zebra" in hit["matches"][0]["snippet"] for hit in hits)
    assert tools.found("404") == []
