"""What a secret looks like.

Redaction cannot be undone once the source is gone, so a rule takes only literals that look like
secrets: `token = parse(x)` is code.
"""

import re
import string
from collections.abc import Callable
from typing import NamedTuple


class Rule(NamedTuple):
    """RE2 finds each `trigger`; from there `pattern` marks a group `secret`, to be confirmed."""

    trigger: str
    pattern: str
    confirms: Callable[[re.Match[bytes]], bool]


_PROVIDER_KEYS = (
    r"sk-[\w-]{20}",
    r"[sr]k_(?:live|test)_\w{16}",
    r"gh[pousr]_\w{20}",
    r"(?:github_pat|whsec|hf|npm|gsk|r8|dop_v1|shp(?:at|ss|ca)|lin_api|ntn|sbp|dckr_pat|glsa)_\w{20}",
    r"(?:glpat|xapp|xox[abeoprs]|GOCSPX|xai|pplx|tskey|nvapi|pypi)-[\w-]{20}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"(?:AIza|ATATT|AGE-SECRET-KEY-|ya29\.|hvs\.)[\w-]{20}",
    r"SG\.[\w-]{16,}\.[\w-]{16}",
    r"dapi[0-9a-f]{32}",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.",
)
_PASSWORD_NAMES = r"passw(?:or)?d|passphrase|pwd|_pass"
_NAMES = rf"(?i:{_PASSWORD_NAMES}|secret|token|credential|authorization|_auth|key)"
_ASSIGNS = r"""(?:\\?["'`]\]?|\*\*)?(?: *(?:: *\w+ *=|:=|=>|[:=])(?:\*\*)?[ \t]*|>| is:? )"""
_VALUE = (
    r"""(?P<quote>\\?["'`])?"""
    r"""(?P<secret>(?(quote)[^\n"'`\\]{6,2000}+|[^\s"'`\\,;<>&()\[\]{}]{6,2000}+))"""
)
_VALUE_START = r"""\\?["'`]?[^\s"'`\\]{6}"""
_KEY_GAP = r"""(?:\\+[nr]|[\s"'`+,>#*|-]|\d{1,6}(?:\xe2\x86\x92|[\t:|])){0,40}+"""
_KEY_LINE = r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+)"

_LETTERS = string.ascii_letters.encode()
_WORDS = re.compile(rb"(?:[A-Za-z]?[a-z]++|[A-Z]++)(?:[_.:-]*+[A-Z]?[a-z]++|_[A-Z]++)*+[.:!?]?")
_MADE_UP = re.compile(rb"(?i)test|fake|dummy|example|mock|sample|invalid")
_PLACEHOLDER = re.compile(
    rb"(?i)^(?:[$%<\[{*]|\.\.\.)(?:.*[>\]}%)*]|[A-Z_]+|s)$"
    rb"|\$[{(]|\{\{|^(?:your|my)[_ -]|xxxx|\*\*\*|\.\.\."
    rb"|^\[?redacted|placeholder|^(?:pass(?:word|wd)?|pwd|secret|token|changeme)$"
)
_NOT_A_LITERAL = re.compile(rb"(?:\w+://|~?\.{0,2}/[a-zA-Z._-]+\d*/[\w./-]+$|[A-Za-z]:\\)")
_EXPRESSION = re.compile(rb"[&*!]?[A-Za-z_$]+\d{0,3}(?:(?:\.|::|->|\?\.)[A-Za-z_]\w*)+[.!?]?")
_ABOUT_A_SECRET = re.compile(
    rb"(?i)(?:id|ids|url|uri|path|file|dir|name|type|count|len|length|size|endpoint|env|var|hash"
    rb"|sha\d*|field|label|prefix|suffix|pattern|regex|version|ref|arn|at|izer|word|words|board)$"
)
_SECRET_KEY = re.compile(
    rb"(?i:(?:api|access|private|secret|auth|signing|encryption|master|account|license|app|client"
    rb"|subscription|admin|service)[ _.-]?)$|[A-Z]_$|[?&]$"
)
_PUBLIC = re.compile(rb"(?i)(?:public|publishable|pub|cache|page|idempotency|partition)[_-]?$")


def _before(match: re.Match[bytes]) -> bytes:
    return match.string[max(match.start() - 24, 0) : match.start()]


def _looks_random(value: bytes) -> bool:
    """Names are words, with few capitals and a number here or there. Keys are not."""
    if len(value) < 12 or b" " in value:
        return False
    letters = len(value) - len(value.translate(None, _LETTERS))
    capitals = len(value) - len(value.translate(None, _LETTERS[26:]))
    numbers = len(re.findall(rb"\d+", value))
    is_mixed = 0.25 * letters <= capitals < letters and len(re.findall(rb"[a-z][A-Z]", value)) > 1
    is_one_run = re.search(rb"[a-z]{20}|[A-Z]{20}|[0-9a-f]{20}", value) is not None
    return letters > 0 and (
        is_mixed or is_one_run or numbers > 1 + len(re.findall(rb"[_.-]\d", value)) // 2
    )


def _is_provider_key(match: re.Match[bytes]) -> bool:
    # A word may end in "sk" or "hf", but an escape such as \n or %3D is no part of one.
    if re.search(rb"(?<!\\)(?<!%[0-9A-F])[A-Za-z0-9]$", _before(match)):
        return False
    body = match["secret"][4:]
    is_words = re.fullmatch(rb"[_-]?(?:[a-z]{1,14}\d{0,2}[_-])+[a-z]{0,14}\d{0,2}", body)
    return not is_words and b"xxxxxxxx" not in body.lower()


def _is_password(value: bytes) -> bool:
    if b" " in value:
        return False
    is_one_long_word = re.fullmatch(rb"[a-z]{14,}", value) and b"passw" not in value
    return not _WORDS.fullmatch(value) or bool(is_one_long_word) or _looks_random(value)


def _is_assigned_secret(match: re.Match[bytes]) -> bool:
    name = re.match(rb"[\w-]+", match[0])
    value, before = match["secret"], _before(match)
    if name is None or _PLACEHOLDER.search(value) or _NOT_A_LITERAL.match(value):
        return False
    is_called = match.string[match.end() : match.end() + 1] in (b"(", b"[", b"{")
    if not match["quote"] and (is_called or _EXPRESSION.fullmatch(value)):
        return False
    if password := re.match(rb"(?i)(?:%s)" % _PASSWORD_NAMES.encode(), name[0]):
        suffix = name[0][password.end() :]
        return (
            not suffix[:1].islower() and not _ABOUT_A_SECRET.search(suffix) and _is_password(value)
        )
    if _ABOUT_A_SECRET.search(name[0]) or _PUBLIC.search(before):
        return False
    if name[0].lower().startswith(b"key") and not _SECRET_KEY.search(before):
        return False
    is_literal = match["quote"] or name[0].isupper()
    has_number = re.fullmatch(rb"(?=.*\d)(?=.*[A-Za-z])\S{12,}", value)
    return _looks_random(value) or bool(is_literal and has_number and not _MADE_UP.search(value))


def _is_given_password(match: re.Match[bytes]) -> bool:
    return not _PLACEHOLDER.search(match["secret"]) and not re.match(rb"\d+[?#]", match["secret"])


def _is_option_password(match: re.Match[bytes]) -> bool:
    value = match["secret"]
    return _is_given_password(match) and _is_password(value) and not value.startswith(b"-")


def _is_token(match: re.Match[bytes]) -> bool:
    return _looks_random(match["secret"]) and not _PLACEHOLDER.search(match["secret"])


_PROVIDER_KEY = "|".join(_PROVIDER_KEYS)
_KEY_HEADER = r"PRIVATE KEY(?: BLOCK)?-----"
_WEBHOOK = r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/"
_TOKEN_OPTION = r"--(?:token|secret|api-key) "

RULES = (
    Rule(
        _PROVIDER_KEY,
        rf"(?P<secret>(?:{_PROVIDER_KEY})[\w=-]{{0,2000}}+(?:\.[\w-]{{16,}}+)*)",
        _is_provider_key,
    ),
    Rule(
        _KEY_HEADER,
        rf"{_KEY_HEADER}{_KEY_GAP}(?P<secret>{_KEY_LINE}(?:{_KEY_GAP}{_KEY_LINE})*+"
        rf"(?:(?:{_KEY_GAP}(?!END )[A-Za-z0-9+/=]{{1,15}}+){{1,2}}(?={_KEY_GAP}END ))?)",
        lambda _: True,
    ),
    Rule(
        r"://[^\s/:@]*:[^\s/]+@",
        r"""://[^\s/:@"']*+:(?P<secret>[^\s/"'`]{1,300})@[\w\[$]""",
        _is_given_password,
    ),
    Rule(
        r""" (?:-u|--user) ["']?[\w.@-]+:|--password """,
        r"""(?: (?:-u|--user) ["']?[\w.@-]++:|--password ["']?)(?P<secret>[^\s"'`/]{6,}+)""",
        _is_option_password,
    ),
    Rule(_WEBHOOK, rf"{_WEBHOOK}(?P<secret>[\w/-]{{20,}}+)", _is_token),
    Rule(_TOKEN_OPTION, _TOKEN_OPTION + _VALUE, _is_token),
    Rule(
        r"(?i:bearer|: basic|: token) [\w.~+/=-]{12}",
        r"(?i:bearer|: basic|: token) (?P<secret>[\w.~+/=-]{12,}+)",
        _is_token,
    ),
    Rule(
        rf"{_NAMES}[\w-]{{0,16}}{_ASSIGNS}{_VALUE_START}",
        rf"{_NAMES}[\w-]{{0,16}}+{_ASSIGNS}{_VALUE}",
        _is_assigned_secret,
    ),
)
