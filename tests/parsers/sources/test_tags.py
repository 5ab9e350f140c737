"""The tags in which agents wrap prompts."""

import re

from hypothesis import given
from hypothesis import strategies as st

from parsers.shapes.tags import split_tags

PIECES = ["<a>", "</a>", "<b>", "</b>", "<c>", "</c>", "<", " ", "word"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_it_agrees_with_a_backtracking_regex(text):
    pieces = ["", *re.split(r"<(a|b)>(.*?)</\1>", text)]
    expected = []
    for place in range(0, len(pieces), 3):
        expected += [("", between)] if (between := pieces[place + 1].strip()) else []
        expected += [(pieces[place + 2], pieces[place + 3].strip())] if pieces[place + 2 :] else []
    assert list(split_tags(text, ("a", "b"))) == expected
