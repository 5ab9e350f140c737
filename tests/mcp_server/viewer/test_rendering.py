"""Whatever a conversation holds stays text."""

from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_server.viewer.markdown import markdown_html
from mcp_server.viewer.marking import marked_html, marked_text
from mcp_server.viewer.standalone import standalone_html
from tests.support.transcripts import Transcript

TAGS = "p br hr em strong s code pre figure figcaption span a ul ol li blockquote mark"
TAGS += " h3 h4 h5 h6 table thead tbody tr th td"
ATTRIBUTES = {"class", "href", "rel", "target", "title", "start"}
PIECES = [
    *"<>\"'&[]()!`*_#|\\ \n",
    "\n\n",
    "```",
    "```html\n",
    "|-:|\n",
    "> ",
    "- ",
    "](",
    "amp",
    "lt",
]
PIECES += [
    "<script>",
    "<img src=x onerror=y>",
    "javascript:x",
    "data:image/png;x",
    "&#106;",
    "&lt;",
]
PIECES += ["http://127.0.0.1/", "//127.0.0.1", "[a](", "![a](", "span", "class", "İ"]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
marks = st.lists(st.sampled_from(["amp", "lt", "span", "class", "scr*", "img src"]), max_size=3)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(str(html))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@settings(max_examples=300)
@given(texts, marks)
def test_markdown_gives_only_harmless_tags_and_marks_change_no_text(text, marks):
    html = markdown_html(text)
    plain, marked = Parsed(html), Parsed(marked_html(html, marks))
    assert marked.text == plain.text
    assert [tag for tag in marked.tags if tag[0] != "mark"] == plain.tags
    for tag, attributes in marked.tags:
        assert tag in TAGS.split() and attributes.keys() <= ATTRIBUTES
        assert attributes.get("href", "http://").startswith("http://")


@given(texts | st.text(), marks)
def test_marked_text_is_the_same_text(text, marks):
    parsed = Parsed(marked_text(text, marks))
    assert parsed.text == text and all(tag == "mark" for tag, _ in parsed.tags)


@pytest.mark.parametrize("text", ["<system>kept</system>", "[error]: kept", "<!-- kept -->"])
def test_what_markdown_usually_hides_is_shown(text):
    assert Parsed(markdown_html(text)).text.strip() == text


def test_an_export_holds_every_message_whole(home, tools):
    long, deep = "word " * 70_000 + "ending", ">" * 200 + " deepest"
    talk = Transcript(home).user(long).assistant(deep).thinking("pondered")
    talk.tool("Bash", {"command": "make"}, "line\n" * 5000 + "last line")
    other = Transcript(home).user("second session")
    tools.history.catch_up()
    parsed = Parsed("".join(standalone_html(map(tools.history.whole_session, (talk.id, other.id)))))
    for text in (long, deep, "pondered", "command: make", "line\n" * 5000 + "last line"):
        assert text in parsed.text
    contents = [each["href"] for tag, each in parsed.tags if tag == "a"]
    assert contents == [f"#{each['id']}" for tag, each in parsed.tags if tag == "article"]
    assert len(contents) == 2 and "script" not in dict(parsed.tags)
    assert "0 sessions" in "".join(standalone_html([]))
