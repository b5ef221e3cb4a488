import pytest

from launching import BUNDLED_MODEL


@pytest.fixture(scope="session", autouse=True)
def cpu():
    from binding import gst_npu

    try:
        gst_npu.Network(BUNDLED_MODEL)
    except gst_npu.Error as error:
        if "Nothing here can run" not in str(error):
            raise
        pytest.skip(str(error))
