from tests.parsers.sources.made.files import iso, put

LAUNCH = "\n# aider chat started at 2026-03-01 09:00:00\n\n> Model: gpt-x with diff edit format  \n"


def log_path(home, number=1):
    return home / ("shop" if number == 1 else f"shop{number}") / ".aider.chat.history.md"


def history(home, exchanges, number=1):
    output = "> Applied edit to cart.py  \n> saved  "
    turns = (f"\n#### {prompt}  \n{output}\n\n{answer}\n" for prompt, answer in exchanges)
    launch = LAUNCH.replace("2026-03-01 09:00:00", iso(number - 1)[:19].replace("T", " "))
    return put(log_path(home, number), launch + "".join(turns))


def unknown(home):
    put(log_path(home), "# hologram\n")
