"""Starts the process that makes vectors, so that a server never holds the model for that."""

import os
import subprocess
import sys
from typing import Literal

from index.config.data_folder import DATA_VARIABLE, DataFolder
from index.config.subprocesses import python_calling

# Held by the one process that makes vectors. It takes the commit lock after this one.
LOCK = "vectors"
TIED_VARIABLE, LINGERS_VARIABLE = "CHAT_HISTORY_MAKER_TIED", "CHAT_HISTORY_MAKER_LINGERS"

Purpose = Literal["serving", "waiting", "leaving"]


def is_being_made(data: DataFolder) -> bool:
    try:
        with data.lock(LOCK).acquire(blocking=False):
            return False
    except TimeoutError:
        return True


def start_maker(data: DataFolder, purpose: Purpose) -> "subprocess.Popen[bytes]":
    """The maker ends with this process, unless the purpose is `leaving`.

    For `serving` it stays a while when it is done, since more blocks are likely to come.
    """
    is_tied = purpose != "leaving"
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    variables = {
        DATA_VARIABLE: str(data.path),
        TIED_VARIABLE: "1" if is_tied else "",
        LINGERS_VARIABLE: "1" if purpose == "serving" else "",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        python_calling("index.semantic.maker", "main"),
        stdin=subprocess.PIPE if is_tied else subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=None if is_tied else subprocess.DEVNULL,
        env=os.environ | variables,
        cwd=data.path.anchor,
        creationflags=flags,
        start_new_session=True,
    )
