"""The command that reopens a session."""

import re
import shlex

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def resume_command(*words: str, folder: str | None = None) -> str | None:
    """Ids and folders come from transcripts, so each is quoted to stay one argument.

    The last word is the id. One that the program would take for an option gives no command.
    """
    if words[-1].startswith("-"):
        return None
    if not folder:
        return shlex.join(words)
    if _WINDOWS_PATH.match(folder):
        return f"cd {_powershell_quote(folder)}; {' '.join(map(_powershell_quote, words))}"
    return f"cd {shlex.quote(folder)} && {shlex.join(words)}"


def _powershell_quote(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
