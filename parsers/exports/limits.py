"""The limits of an import, each far above what real files need."""

MAX_RECORD_BYTES = 128 << 20
MAX_TEXT_BYTES = 64 << 20
# LibreChat nests two levels for each message of a conversation.
MAX_NESTING = 20_000
MAX_DAMAGED_PLACES = 1_000
# Exports shrink to between a third and a twentieth. Small archives may shrink as they like.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 256 << 20
# An archive, one inside it, and a compressed file inside that.
MAX_CONTAINERS = 3

RECORD_TOO_LARGE = f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MiB"
TOO_DEEP = f"a record is nested deeper than the limit of {MAX_NESTING:,} levels"
