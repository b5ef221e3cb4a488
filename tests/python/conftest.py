import pytest

from launching import BUILD


@pytest.fixture(autouse=True)
def cpu():
    if not any((BUILD / "lib/backends").glob("o*/lib*-backend.so")):
        pytest.skip("no CPU backend is built")
