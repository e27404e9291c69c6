import pytest

from tests.ingest.samples import Read, write


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Write one file and read it. It lasts the session so that property tests can use it."""
    folder = tmp_path_factory.mktemp("files")
    return lambda content, name="posts.csv", **options: Read(
        write(folder, content, name), **options
    )
