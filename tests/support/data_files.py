"""Everything that the data folder holds, as someone who took the disk would read it."""

import sqlite3
from contextlib import closing

import zstandard

from tests.support.product import data_folder


def all_stored_bytes():
    """Each file as it is, and each compressed block unpacked, also those in freed pages."""
    files = [
        path.read_bytes()
        for path in data_folder().rglob("*")
        if path.is_file() and path.parent.name != "locks" and not path.name.endswith("-shm")
    ]
    with closing(
        sqlite3.connect(f"{(data_folder() / 'store.db').as_uri()}?mode=ro", uri=True)
    ) as store:
        unpacked = [
            zstandard.decompress(dialogue[:-4] + rest)
            for dialogue, rest in store.execute("SELECT dialogue, rest FROM blocks")
        ]
    for data in files:
        for rest in data.split(zstandard.FRAME_HEADER)[1:]:
            try:
                unpacked.append(
                    zstandard.ZstdDecompressor()
                    .decompressobj()
                    .decompress(zstandard.FRAME_HEADER + rest)
                )
            except zstandard.ZstdError:
                continue
    return b"\n".join(files + unpacked).lower()
