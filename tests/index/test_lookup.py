"""Terms and messages are found on both sides of each boundary in the arrays."""

import random

import pytest

from tests.support.transcripts import Transcript


@pytest.mark.parametrize("count", [1, 127, 128, 129, 257])
def test_a_word_is_found_on_whichever_page_of_the_dictionary_it_lies(home, tools, count):
    numbers = range(1000, 1000 + 2 * count)
    present = random.Random(count).sample(numbers, count)
    session = Transcript(home)
    for number in present:
        session.user(str(number))
    for number in [999, *numbers, 9999]:
        hits = tools.search(str(number), kind="text")["results"]
        found = [hit["matches"][0]["index"] for hit in hits]
        assert found == ([present.index(number)] if number in present else [])


@pytest.mark.parametrize("count", [128, 129, 32_768, 32_769])
def test_the_last_message_of_a_session_keeps_its_index(home, tools, count):
    session = Transcript(home)
    session.write(b"".join(session.line("user", "filler") for _ in range(count - 1)))
    session.user("walrus")
    (hit,) = tools.search("walrus")["results"]
    assert [match["index"] for match in hit["matches"]] == [count - 1]
