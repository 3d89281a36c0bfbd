"""The one way to write a file: whole or not at all, and never over a file of the user's."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kappaplus.common.errors import InputError

PathName = str | os.PathLike[str]

_HEAD_BYTES = 1 << 22


@dataclass(frozen=True)
class FileKind:
    """A kind of output. It may replace an earlier file of the same kind, and nothing else.

    ``recognise`` gets a file's first megabytes and says whether they show that kappaplus wrote
    it. Where they do not, a digest of the file is kept in the cache folder as a receipt.
    """

    name: str  # completes "is not a kappaplus ..."
    recognise: Callable[[bytes], object] = lambda head: False


def check_writable(path: PathName, kind: FileKind) -> Path:
    """Refuse a path that `replacing` would refuse. Call it before a long run, to fail early."""
    path = Path(path).expanduser()
    _check_place(path)
    _check_owner(path, kind)
    return path


@contextmanager
def replacing(path: PathName, kind: FileKind) -> Iterator[Path]:
    """Yield a draft to write, which becomes ``path`` if the block succeeds.

    Each writer has a draft of its own, so two at once leave one whole file. A path that cannot
    be written, or that holds a file of the user's, raises `InputError`.
    """
    path = Path(path).expanduser()
    _check_place(path)
    with writing(path), _draft_for(path) as draft:
        yield draft
        if draft != path:
            publish(draft, path, kind)


def write_file(path: PathName, content: str | bytes, kind: FileKind) -> None:
    """`replacing`, for content that is in memory. Text is written as UTF-8."""
    with replacing(path, kind) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def publish(draft: Path, path: Path, kind: FileKind) -> None:
    """Move a finished draft into its place, unless a file of the user's is there."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    if not _is_ours(draft, kind):
        with suppress(OSError):  # without its receipt, the file is only safer
            receipt = _receipt(draft, kind)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
    _check_owner(path, kind)
    _move(draft, path)


@contextmanager
def atomic(path: PathName) -> Iterator[Path]:
    """Like `replacing`, for kappaplus's private folders, in which every file is its own."""
    with _draft_for(Path(path)) as draft:
        yield draft
        if draft != Path(path):
            _move(draft, Path(path))


@contextmanager
def exclusively(path: Path, wait: bool) -> Iterator[None]:
    """Keep other writers from ``path``, for work that takes more than one rename.

    Without ``wait``, a second writer is refused.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f".{path.name.lstrip('.')}.lock"), timeout=-1 if wait else 0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing {path}. Choose another name.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows keeps an open file, and there the library removes it
            os.unlink(lock.lock_file)
        lock.release()


@contextmanager
def writing(path: Path, preposition: str = "") -> Iterator[None]:
    """A failure to write in this block is bad input, and names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {preposition}{path}: {error.strerror or error}.") from error


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """A failure to write in this block is bad input, and names the folder."""
    with writing(folder, "in "):
        yield


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    if path.exists() and not path.is_file():  # a device or a pipe is written to, not replaced
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(6).hex()}.partial{target.suffix}")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _move(draft: Path, path: Path) -> None:
    target = path.resolve()  # a link stays a link
    with suppress(FileNotFoundError):  # a private file stays private
        draft.chmod(target.stat().st_mode & 0o777)
    draft.replace(target)


def _check_place(path: Path) -> None:
    if os.path.isdir(path):
        raise InputError(f"Cannot write {path}: it is a folder, not a file.")
    if os.path.exists(path) and not path.is_file():
        return
    folder = next(place for place in Path(os.path.realpath(path)).parents if os.path.exists(place))
    if not folder.is_dir():
        raise InputError(f"Cannot write {path}: {folder} is a file, not a folder.")
    for place in (folder, path):
        if os.path.exists(place) and not os.access(place, os.W_OK):
            raise InputError(f"Cannot write {path}: {place} is read-only.")


def _check_owner(path: Path, kind: FileKind) -> None:
    with writing(path):
        if path.is_file() and not _is_ours(path, kind):
            raise InputError(
                f"{path} exists and is not a kappaplus {kind.name}, so it is left as it is. "
                "Move it, or choose another name."
            )


def _is_ours(path: Path, kind: FileKind) -> bool:
    """An empty file counts, since it holds nothing to lose and `tempfile` makes them."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return bool(not head or kind.recognise(head) or os.path.exists(_receipt(path, kind)))


def _receipt(path: Path, kind: FileKind) -> Path:
    import platformdirs

    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(kind.name.encode()))
    cache = os.environ.get("KAPPAPLUS_CACHE_DIR") or platformdirs.user_cache_path("kappaplus")
    return Path(cache, "written", digest.hexdigest())
