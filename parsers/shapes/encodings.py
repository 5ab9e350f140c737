"""The encoding that a person's file was saved in."""

import json


def encoding_of(data: bytes) -> str:
    if (unicode_form := json.detect_encoding(data)) != "utf-8":
        return unicode_form
    from charset_normalizer import from_bytes

    # Among all code pages, a few accents are too little to go by; and nearly any bytes are UTF-16.
    others = ["utf_16_le", "utf_16_be"] if b"\0" in data[:64] else ["cp1252"]
    # Code and terminal output look like noise to it, so no reading is ruled out as too messy.
    matches = from_bytes(
        data, cp_isolation=["utf_8", *others], threshold=99, preemptive_behaviour=False
    )
    # It ranks by how the text looks, which must not outweigh valid UTF-8.
    if not matches or any("utf_8" in match.could_be_from_charset for match in matches):
        return "utf-8"
    return matches[0].encoding
