"""The command line: run a command, and turn however it ends into a line and an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from kappaplus.cli.app import run
from kappaplus.cli.interrupts import no_lost_interrupt
from kappaplus.cli.output import Status, note
from kappaplus.cli.parsing import Answered
from kappaplus.common.errors import InputError, LearnerError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, by default the process's, and return its status."""
    _prepare_process()
    try:
        with no_lost_interrupt():
            status = run(list(sys.argv[1:] if arguments is None else arguments))
    except Answered:
        status = Status.DONE
    except KeyboardInterrupt:
        status = _failed("interrupted.", Status.INTERRUPTED)
    except BrokenPipeError:
        status = Status.CLOSED_PIPE
    except (InputError, LearnerError) as error:
        status = _failed(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        status = _failed(f"{place}{error.strerror or error}.")
    except MemoryError:
        status = _failed("out of memory. Try fewer or smaller learners, or --limit.")
    except Exception:
        sys.excepthook(*sys.exc_info())  # Python would exit with 1, which is a verdict here
        status = Status.FAULT
    _drop_unwritable_output()
    return int(status)


def _prepare_process() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by 2>&-
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Numba and Matplotlib make so many lasting objects that searching them for cycles, as they
    # are imported and again at exit, would take a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _failed(message: str, status: Status = Status.BAD_INPUT) -> Status:
    note("kappaplus: " + " ".join(line.strip() for line in message.splitlines()))
    return status


def _drop_unwritable_output() -> None:
    """Otherwise Python tries it again as it exits, complains, and changes the status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
