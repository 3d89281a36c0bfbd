import os
import stat

import numpy as np
import pytest

from kappaplus import InputError
from kappaplus.common.files import atomic
from kappaplus.storage import archive

ARRAYS = {
    "matrix": np.arange(6.0).reshape(2, 3).T,
    "scalar": np.asarray(True),
    "empty": np.zeros((0, 4), np.int64),
    "bytes": np.arange(3, dtype=np.uint8),
    "odd": np.array([np.nan, -np.inf]),
}


@pytest.fixture
def path(tmp_path):
    archive.write(tmp_path / "file", "model", {"name": "é", "list": [1, None]}, ARRAYS)
    return tmp_path / "file"


def test_what_is_written_is_read(path):
    meta, arrays = archive.read(path, "model")
    assert meta == {"name": "é", "list": [1, None]}
    assert list(arrays) == list(ARRAYS)
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.writeable


def test_damage_anywhere_is_refused_or_harmless(path):
    whole, expected = path.read_bytes(), repr(archive.read(path, "model"))
    flipped = [whole[:i] + bytes([whole[i] ^ 0x55]) + whole[i + 1 :] for i in range(len(whole))]
    outcomes = set()
    for data in [*flipped, *(whole[:i] for i in range(0, len(whole), 7))]:
        path.write_bytes(data)
        try:
            outcomes.add(repr(archive.read(path, "model")))
        except InputError as error:
            outcomes.add(str(error))
    assert outcomes - {expected} == {f"{path} is damaged, or is not a kappaplus model."}


def test_other_files_are_named_for_what_they_are(path, monkeypatch):
    with pytest.raises(InputError, match="is a model, not a checkpoint"):
        archive.read(path, "checkpoint")
    with pytest.raises(InputError, match="No such file"):
        archive.read(path.with_name("absent"), "model")
    monkeypatch.setattr(archive, "FORMAT_VERSION", archive.FORMAT_VERSION - 1)
    with pytest.raises(InputError, match="later release"):
        archive.read(path, "model")


def test_arrays_of_objects_are_never_built(path):
    archive.write(path, "model", None, {"pointers": np.array([object()])})
    with pytest.raises(InputError, match="damaged"):
        archive.read(path, "model")


def test_nested_names_come_apart():
    both = archive.nested("a", ARRAYS) | archive.nested("ab", {"other": ARRAYS["odd"]})
    assert list(archive.within("a", both)) == list(ARRAYS)


def test_a_failed_write_leaves_the_old_file_and_no_other(path):
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt), atomic(path) as partial:  # noqa: PT012
        partial.write_text("half")
        raise KeyboardInterrupt
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_replacing_keeps_links_and_permissions(path):
    path.chmod(0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    with atomic(link) as partial:
        partial.write_text("new")
    assert link.is_symlink()
    assert path.read_text() == "new"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_folders_are_made_and_pipes_are_not_replaced(tmp_path):
    with atomic(tmp_path / "a" / "b.csv") as partial:
        partial.write_text("new")
    assert (tmp_path / "a" / "b.csv").read_text() == "new"
    os.mkfifo(pipe := tmp_path / "pipe")
    with atomic(pipe) as partial:
        assert partial == pipe
    assert pipe.is_fifo()
