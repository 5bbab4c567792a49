import shutil

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    # Saved machines are 100,000 small files, which take minutes to delete once they are on disk.
    monkeypatch.undo()
    shutil.rmtree(tmp_path, ignore_errors=True)
