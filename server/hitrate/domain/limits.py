"""The stated limits. docs/reference/http.md lists them for users."""

MIB = 1024 * 1024

MCP_REQUEST_BYTES = 4 * MIB
HTTP_REQUEST_BYTES = 32 * MIB
ANONYMOUS_REQUEST_BYTES = 64 * 1024
HEADER_BYTES = 64 * 1024
# Headers must arrive within this time, and a body may fall this far behind the pace below.
READ_SECONDS = 30
UPLOAD_BYTES_A_SECOND = 1024
# How long a caller may read nothing of a reply.
REPLY_SECONDS = 60
# Parsed, a value takes up to 30 times the room of its JSON.
JSON_VALUES = 2_000_000
ARRAY_ITEMS = 10_000
CSV_BODY_ROWS = 100_000
FILE_COLUMNS = 16_384
TEXT_BYTES = MIB
NAME_CHARACTERS = 200
NOTE_CHARACTERS = 16_384
METADATA_BYTES = 16 * 1024
METADATA_LEVELS = 8
OPTIONS = 1_000
SAMPLES = 20
# Of an answer, a sample or a reference that is compared by meaning.
COMPARED_CHARACTERS = 20_000
LOGPROBS = 200_000
# Unpacked. A long reply with 20 token probabilities at each token takes tens of megabytes.
PROVIDER_REPLY_BYTES = 64 * MIB
# A language model answers with one letter.
LANGUAGE_MODEL_OPTIONS = 26
# Each outcome is compared with all that came before it, while other writes wait.
HISTORY_ENTRIES = 200
BINS = 100
# Every write keeps the tallies of every spec, so their number bounds the cost of a write.
SPECS = 50
TABLES = 2_000
PAGE_ROWS = 1_000
# MCP clients give up on a call after 60 seconds.
WAIT_SECONDS = 45
ITEM_DECISIONS = 100
"""Those that callers make on one item. Members and shadows come on top."""
CASCADE_MEMBERS = 5
SHADOWS = 5
