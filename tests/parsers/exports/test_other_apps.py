"""Gemini Takeout, Open WebUI and LibreChat."""

from tests.parsers.exports.made import activity, turn


def test_takeout_is_grouped_by_link_else_by_pauses(load):
    link = {"details": [{"url": "https://gemini.google.com/app/0a1b"}]}
    result = load(
        [
            {**activity("Searched for rye", "2026-03-03T09:00:00Z"), "header": "Search"},
            activity("Prompted linked later", "2026-03-02T09:00:00Z", **link),
            activity("Prompted evening", "2026-03-01T19:00:00Z"),
            activity("Used Gemini Apps", "2026-03-01T09:20:00Z"),
            activity("Wysłano zapytanie:\xa0drugi", "2026-03-01T09:10:00Z"),
            activity("Prompted first", "2026-03-01T09:00:00Z", "<p>a &amp; b</p><pre>x\n  y</pre>"),
            activity("Prompted linked", "2026-03-01T08:00:00Z", **link),
        ]
    )
    assert [[message.content for message in s.messages] for s in result.sessions] == [
        ["linked", "linked later"],
        ["first", "a & b\n\nx\n  y", "drugi"],
        ["evening"],
    ]
    assert result.ids[0] == "gemini_takeout_0a1b"


def test_the_takeout_page(load):
    result = load(
        '<html><body><div class="outer-cell"><div class="header-cell"><p>Gemini Apps</p></div>'
        '<div class="content-cell">Prompted\xa0Why<br>rye?<br>Mar 1, 2026, 1:00:00\u202fAM PST<br>'
        '<p>Pentosans.</p></div><div class="content-cell">Products</div></div></body></html>'
    )
    assert (result.texts, result.problems) == (["Why\nrye?", "Pentosans."], [])
    assert result.session.messages[0].timestamp == 1772355600


def test_a_workspace_chat(load):
    turns = [{"user_turn": {"prompt": "hi"}}, {"system_turn": {"text": [{"data": "hello"}]}}]
    result = load({"title": "Tea", "conversation_turns": turns}, "conversation_1.txt")
    assert (result.session.title, result.texts) == ("Tea", ["hi", "hello"])


def test_open_webui(load):
    thought = '<details type="reasoning" done="true">\n<summary>2s</summary>\n> hm\n</details>\n'
    call = '<details type="tool_calls" name="f" arguments="{}" result="&lt;42"></details>'
    output = [{"type": "message", **turn("assistant", [{"type": "output_text", "text": "other"}])}]
    tree = {
        "c": turn("assistant", "", parentId="a", output=output),
        "a": turn("user", "hi"),
        "b": turn("assistant", f"{thought}{call}hello", parentId="a"),
    }
    chat = {"id": "", "timestamp": 1769335200000, "history": {"messages": tree, "currentId": "b"}}
    result = load(chat)
    assert [message[1:] for message in result.said] == [
        ("text", "hi"),
        ("thinking", "hm"),
        ("tool_call", "f"),
        ("tool_result", "<42"),
        ("text", "hello"),
        ("alternate", "other"),
    ]
    assert result.session.created_at == 1769335200
    tree["d"] = turn("user", "more", parentId="b")
    assert load(chat).ids == result.ids


def test_librechat_parts(load):
    parts = [
        {"type": "think", "think": "hm"},
        {"type": "tool_call", "tool_call": {"name": "f", "args": "x", "output": "42"}},
        {"type": "text", "text": {"value": "done"}},
    ]
    message = {"messageId": "a", "isCreatedByUser": False, "text": "unused", "content": parts}
    result = load({"conversationId": "c", "messages": [message]})
    assert [message[2] for message in result.said] == ["hm", "f x", "42", "done"]


def test_librechat_nests_a_long_chat_thousands_deep(load):
    opened = "".join(
        f'{{"messageId": "m{n}", "isCreatedByUser": true, "text": "{n}", "children": ['
        for n in range(4000)
    )
    result = load(f'{{"conversationId": "c", "messagesTree": [{opened}{"]}" * 4001}')
    assert result.texts == [str(n) for n in range(4000)]
