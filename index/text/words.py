"""What counts as a word, and the terms it is found by. Indexing and queries both use this."""

import re
import sys
import unicodedata
from functools import cache, lru_cache

import msgspec
from xxhash import xxh3_64_digest

TERM_BYTES = 24
# A longer term keeps this many bytes, then a hash. The last byte is left for a joined term's width.
EXACT_BYTES = 18
MAX_PARTS = 16
# As agents' tools number the lines of a file that they read.
LINE_NUMBER = r" *+[0-9]{1,6}+(?:→|\t)"

# Scripts written without spaces, or with particles attached: each character is a word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
)
_WORD = (
    r"(?:(?<![\w-])(?=(--?[A-Za-z][A-Za-z0-9_-]*))--?)?"
    r"([A-Za-z](?:\+\+|#)(?![A-Za-z])|[vV]?[0-9]+(?:\.[0-9]+)+[A-Za-z0-9]*|{letters})"
)
_ASCII_WORD = re.compile(_WORD.format(letters=r"\w+"), re.ASCII)
_PART_BREAK = re.compile(r"_+|(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z0-9])(?=.[a-z])(?!.s(?![a-z])))")
_PUNCTUATION = re.compile("[\u2000-\u2fff]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øØłŁđĐıæÆœŒ", [*"oOlLdDi", "ae", "AE", "oe", "OE"], strict=True))
)

if sys.version_info < (3, 15):
    import Stemmer

    _stem_word = Stemmer.Stemmer("english", 0).stemWord
else:
    # PyStemmer has no wheel there. This is the same algorithm in Python, with state of its own.
    from snowballstemmer.english_stemmer import EnglishStemmer

    def _stem_word(word: str) -> str:
        return EnglishStemmer().stemWord(word)


class Word(msgspec.Struct, frozen=True, gc=False):
    """`getUser` and `get_user` are both `text` "getuser" with `parts` ("get", "user").

    The first word of `--dry-run` carries that whole `flag`.
    """

    text: str
    parts: tuple[str, ...] = ()
    flag: str = ""


@cache
def _any_word() -> re.Pattern[str]:
    # Indic vowel signs are marks, which `\w` leaves out.
    letters = rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
    return re.compile(_WORD.format(letters=letters))


def without_accents(text: str) -> str:
    apart = unicodedata.normalize("NFKD", _PUNCTUATION.sub(" ", text))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", apart)).translate(_PLAIN_LETTERS)


def words(text: str) -> list[Word]:
    if not text.isascii():
        matches = _any_word().findall(without_accents(text))
    elif text.isidentifier():
        matches = [("", text)]
    else:
        matches = _ASCII_WORD.findall(text)
    found = []
    for flag, word in matches:
        folded = word.casefold()
        if "." in word:
            found.append(Word(folded.removeprefix("v")))
        elif "_" not in word and (word[1:] == folded[1:] or word.isupper()):
            found.append(Word(folded, (), flag.lower()))
        elif parts := tuple(" ".join(_PART_BREAK.split(word)).casefold().split()):
            # More parts than any name has: this is encoded data.
            found.append(
                Word("".join(parts), parts if 1 < len(parts) <= MAX_PARTS else (), flag.lower())
            )
    return found


def is_unspaced(word: str) -> bool:
    return len(word) == 1 and word >= "\u0e00" and re.match(f"[{_UNSPACED}]", word) is not None


@lru_cache(maxsize=1 << 10)
def stem(word: str) -> str:
    return _stem_word(word) if word.isalpha() and word.isascii() else word


@lru_cache(maxsize=1 << 15)
def term(word: str) -> bytes:
    encoded = stem.__wrapped__(word).encode()
    if len(encoded) < TERM_BYTES:
        return encoded
    digest = xxh3_64_digest(encoded)[: TERM_BYTES - EXACT_BYTES - 1]
    return encoded[:EXACT_BYTES] + bytes(byte | 0x80 for byte in digest)


def width_of(indexed: bytes) -> int:
    """How many positions a term covers."""
    return indexed[-1] if indexed[-1] <= MAX_PARTS else 1


def positioned_terms(text: str) -> tuple[list[tuple[bytes, int]], int]:
    """Each term with its position, and the number of positions.

    An identifier takes a position for each part. Its joined form stands at the first and ends in
    a byte that gives its width, so the phrase "github actions" can step over `GitHub`.
    """
    if text.isalnum() and text.isascii() and (text[1:].lower() == text[1:] or text.isupper()):
        return [(term(text.lower()), 0)], 1
    terms, position = [], 0
    for word in words(text):
        if word.flag:
            terms.append((term(word.flag), position))
        if word.parts:
            terms.append((term(word.text) + bytes([len(word.parts)]), position))
        for part in word.parts or (word.text,):
            terms.append((term(part), position))
            position += 1
    return terms, position
