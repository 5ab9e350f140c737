"""A large pass is shared between a command and its workers."""

from index.service import History
from tests.support.product import Tools
from tests.support.transcripts import Transcript

SYNCHRONOUS_FULL = 2


def test_each_session_is_read_once_and_later_writes_are_durable_again(home):
    ids = {Transcript(home).user(f"walrus {n}").write(b" " * (5 << 20)).id for n in range(6)}
    shares = []
    with History() as history:
        history.catch_up(lambda done, total: shares.append(done / total))
        assert shares == sorted(shares) and shares[-1] == 1
        assert set(Tools(history).found("walrus")) == ids
        assert history.stored_status().messages == len(ids)
        store = history._workspace.store
        assert store.execute("PRAGMA synchronous").fetchone() == (SYNCHRONOUS_FULL,)
