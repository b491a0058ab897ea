import matplotlib as mpl
import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def settings_stay_as_they_were():
    pyplot.switch_backend("agg")
    with mpl.rc_context({"lines.linewidth": 1.25, "axes.grid": True, "figure.dpi": 40}):
        before = dict(mpl.rcParams)
        yield
        assert dict(mpl.rcParams) == before
    pyplot.close("all")
