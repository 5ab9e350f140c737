"""Secrets are made up here from seeded noise, so that no scanner takes this file for a leak."""

import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.redaction.redact import redact, redact_value
from tests.support.data_files import all_stored_bytes
from tests.support.product import Server, data_folder, run
from tests.support.transcripts import Transcript

LETTERS = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
KEY = "PRIVATE KEY-----"
# Each is text with a place for the secret, the secret's length, and its alphabet.
PLANTED = [
    ("sk-ant-api03-{}", 80, LETTERS),
    ("key:\\nsk-proj-{}", 48, LETTERS),
    ("sk_live_{}", 24, LETTERS),
    ("ghp_{}", 36, LETTERS),
    ("github_pat_{}", 60, LETTERS),
    ("glpat-{}", 20, LETTERS),
    ("xoxb-1234567890-{}", 24, LETTERS),
    ("AKIA{}", 16, string.ascii_uppercase + "234567"),
    ("AIza{}", 35, LETTERS),
    ("hf_{}", 34, string.ascii_letters),
    ("npm_{}", 36, LETTERS),
    ("https://hooks.slack.com/services/T01/B02/{}", 24, LETTERS),
    ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.{}", 43, LETTERS),
    (f"-----BEGIN RSA {KEY}\nMIIEowIBAAKCAQEAu1SU1Lf\n{{}}\nAb3=\n-----END RSA {KEY}", 64, LETTERS),
    (f'"-----BEGIN {KEY}\\n{{}}\\n-----END {KEY}\\n"', 64, LETTERS),
    (f"   1→-----BEGIN OPENSSH {KEY}\n   2→b3BlbnNzaC1rZXktdjEAAAAA\n   3→{{}}\n", 70, LETTERS),
    ("postgres://app:{}@db.internal:5432/shop", 12, string.ascii_lowercase),
    ("redis://:p@{}@cache", 12, LETTERS),
    ("Authorization: Bearer {}", 32, LETTERS),
    ("Authorization: Basic {}==", 30, LETTERS),
    ("AWS_SECRET_ACCESS_KEY=ab/{}", 37, LETTERS),
    ("export STRIPE_KEY='{}'", 32, HEX),
    ('{{"apiKey": "{}"}}', 32, HEX),
    ('\\"client_secret\\":\\"{}\\"', 24, LETTERS),
    ('api_key: str = "{}"', 24, LETTERS),
    ('os.environ["TOKEN"] = "{}"', 24, LETTERS),
    ("DB_PASSWORD={}!7", 9, string.ascii_lowercase),
    ("password: {}42", 8, string.ascii_lowercase),
    ('password = "{}"', 18, string.ascii_lowercase),
    ("my password is {}9", 10, LETTERS),
    ("<password>{}1</password>", 10, LETTERS),
    ("https://example.test/?access_token={}&page=2", 32, HEX),
    ("curl -u admin:{}5 localhost", 10, LETTERS),
    ("login --token {}", 32, LETTERS),
    ('SECRET_KEY = b"{}"', 24, LETTERS),
    ('const API_KEY: &str = "{}"', 24, LETTERS),
    ('apiKey\t=\n  "{}"', 24, LETTERS),
    ("DB_PASSWORD=Xk9&m(Q2;{}", 10, LETTERS),
    ("SECRET_KEY = 'django-k9$({}'", 30, HEX),
    ("postgres://app:ab/{}@db/shop", 12, LETTERS),
    ("https://{}@example.test/a/b", 40, HEX),
    ("- name: DB_PASSWORD\n  value: {}7", 12, LETTERS),
    ('{{"name":"API_KEY","value":"{}"}}', 32, HEX),
    ("define('DB_PASSWORD', 'Aa7{}')", 10, LETTERS),
    ("mysql -u root -p{}7 shop", 10, LETTERS),
    ("CREATE USER app WITH PASSWORD 'Aa7{}'", 10, LETTERS),
    ("ENV API_KEY 7{}", 31, HEX),
    ("PASS=7{}", 10, LETTERS),
    ('"auth": "{}"', 32, LETTERS),
    ("Cookie: sessionid={}", 32, HEX),
    ("SECRET_KEY = 'django-insecure-a(b&c*{}'", 40, string.ascii_lowercase + string.digits),
]
ORDINARY = [
    "token = parse(x)",
    "TOKEN=get_token(user), PASSWORD_RESET_TIMEOUT = 259200, num_pass=100000",
    'password_changed: 2024-01-05, password_hasher = "argon2id", "passport-password": "^1.0.0"',
    "password: string|null; password = hashed_pw2; password = base64_password",
    'token_model = "gpt-4o-2024-08-06", SORT_KEY = "created_at_2024"',
    "docker run -u 1000:100000 and test_reset_password::case_12 and /etc/passwd:root:x:0:0",
    'The password is SHA-256 hashed, fields = ["password", "address_2"]',
    "const token = await getAccessToken(user)",
    "password = request.form.password",
    "password: string;",
    "self.password = hashedPassword",
    'password = os.environ["DB_PASSWORD"]',
    '"password": "Enter your password"',
    "API_KEY=your-api-key-here",
    "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    "postgres://user:${PASSWORD}@host/db and postgres://user:password@host",
    "http://localhost:8080/users/@me and ssh://git@example.test:22/repo",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    'cache_key = "9fceb02d0ae598e95dc970b74767f193"',
    'key = "550e8400-e29b-41d4-a716-446655440000"',
    'token_id = "550e8400-e29b-41d4-a716-446655440000"',
    '"input_tokens": 1234567890123, max_tokens=4096000',
    'tokenizer = "bert-base-uncased-v2-128k"',
    "task-runner-configuration-guide and sk-learn-compatible-estimators",
    "hf_hub_download_with_retries and npm_config_cache_directory",
    f'if pem.startswith("-----BEGIN {KEY}"): return loadPrivateKeyFromString(pem)',
    "PWD=/home/me/project2 and OLDPWD=/srv/app1",
    "secret_file: /run/secrets/db_password",
    "the password is incorrect.",
    "Bearer authentication is described below",
    "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
]


def planted(seed):
    rng = random.Random(seed)
    secrets = ["".join(rng.choices(alphabet, k=length)) for _, length, alphabet in PLANTED]
    return [
        (text.format(secret), secret) for (text, _, _), secret in zip(PLANTED, secrets, strict=True)
    ]


@pytest.mark.parametrize("kind", range(len(PLANTED)), ids=[text[:24] for text, _, _ in PLANTED])
def test_each_kind_of_secret_is_taken_out_and_its_surroundings_stay(kind):
    for seed in range(40):
        text, secret = planted(seed)[kind]
        redacted = redact(f"before {text} after")
        assert secret[:8] not in redacted
        assert secret[-8:] not in redacted
        assert redacted.startswith("before ")
        assert redacted.endswith(" after")
        assert redact(redacted) == redacted


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_hashes_and_ids_stay(text):
    assert redact(text) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="=:>- _.,")))
def test_text_without_secrets_is_unchanged(text):
    assert redact(text) == text


def test_a_fields_name_counts_as_the_name_assigned_to():
    secret = planted(0)[0][1]
    assert redact_value({"settings": [{"api_key": secret, "id": secret}]}) == {
        "settings": [{"api_key": "[REDACTED]", "id": secret}]
    }


def test_planted_secrets_are_in_no_reply_no_log_and_nowhere_in_the_data_folder(
    home, goose, tmp_path, capfd
):
    pairs = planted(1)
    for number, (text, _) in enumerate(pairs):
        session = Transcript(home).user(f"walrus {text}").thinking(text).title(text)
        session.tool("Bash", {"command": text}, text).write(f"{{broken {text!r}\n".encode())
        goose.session(f"20260302_{number}", f"walrus {text}", name=text)
    log = {
        "metadata": {"note": pairs[0][0]},
        "conversation": [
            {"turn": 1, "role": "user", "content": "walrus", "actions": [text for text, _ in pairs]}
        ],
    }
    (tmp_path / "log.json").write_text(json.dumps(log), encoding="utf-8")
    done = run("import", tmp_path / "log.json")
    replies = [done.stdout, done.stderr, run("index").stderr]
    with Server() as server:
        for text, _ in pairs:
            replies.append(server.reply("save_session", name=text, text=text))
        replies.append(server.reply("chat_history_search", query="walrus", limit=100))
        ids = server.request(
            "completion/complete",
            ref={"type": "ref/prompt", "name": "resume"},
            argument={"name": "session_id", "value": ""},
        )
        for session_id in ids["result"]["completion"]["values"]:
            replies.append(server.reply("get_session", session_id=session_id, include=["all"]))
        seen = all_stored_bytes() + json.dumps(replies).lower().encode()
    seen += "".join(capfd.readouterr()).lower().encode()
    assert b"walrus" in seen
    assert [text for text, secret in pairs if secret[-9:].lower().encode() in seen] == []


def test_turning_redaction_on_reaches_sessions_whose_source_is_gone(home, tools):
    text, secret = planted(2)[3]
    session = Transcript(home).user(text).title(text)
    data_folder().mkdir()
    settings = data_folder() / "config.toml"
    settings.write_text("redact = false", encoding="utf-8")
    assert tools.texts(session.id) == [text]
    session.path.unlink()
    settings.unlink()
    assert tools.texts(session.id) == ["[REDACTED]"]
    assert secret[:12].lower().encode() not in all_stored_bytes()


def test_a_password_is_found_after_many_addresses_in_text_without_spaces():
    addresses = '"http://localhost:3000/api/items",' * 30_000
    assert redact(f'[{addresses}"postgres://app:Zk83hQp2@db"]') == (
        f'[{addresses}"postgres://app:[REDACTED]@db"]'
    )
