"""Takes secrets out of text before it is stored."""

# Raised when the rules find more, so that stored sessions are gone through again.
VERSION = 1
