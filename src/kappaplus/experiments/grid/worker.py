"""A local worker's program: pickled cells on standard input, records on standard output."""

import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any

from kappaplus.common.notices import on_compile

COMPILING = "compiling"  # sent ahead of a record, so that the client can say why it waits


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the client's to handle
    records = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not garble a record

    def send(message: Any) -> None:
        records.write(pickle.dumps(message))
        records.flush()

    from kappaplus.experiments.grid.cell import run_cell

    cells: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=[cells], daemon=True).start()
    with on_compile(lambda: send(COMPILING)):
        while True:
            send(run_cell(cells.get()))


def _listen(cells: SimpleQueue[Any]) -> None:
    """Ends the process as soon as the client is gone, even in the middle of a long cell."""
    try:
        while True:
            cells.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
