import itertools

import pytest


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes as a new file, line ends untouched, and returns its path."""
    numbers = itertools.count(1)

    def save(content):
        path = tmp_path / f"data{next(numbers)}.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
