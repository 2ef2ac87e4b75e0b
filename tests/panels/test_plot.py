import numpy as np
import pytest

from stepmotion.panels.widgets.plot import Plot, tick_texts


@pytest.mark.parametrize(("level", "scale"), [(25, (0, 50)), (-3, (-6, 0)), (0, (-1, 1))])
def test_a_level_curve_gets_a_scale_of_its_own(qtbot, level, scale):
    plot, x = Plot(), np.linspace(0, 1, 9)
    qtbot.addWidget(plot)
    plot.show()
    for curve, wanted in ((3000 * x - 1500, (-1500, 1500)), (level + 1e-9 * x, scale), (10 * x, (0, 10))):
        plot.show_curves(x, curve)
        plot.grab()
        assert plot.item.viewRange()[1] == pytest.approx(wanted, abs=0.15 * np.ptp(wanted))


@pytest.mark.parametrize(
    ("values", "spacing", "texts"),
    [
        ([0, 5e5, 1e6], 5e5, ["0", "0.5M", "1.0M"]),
        ([-2e5, 0, 2e5], 2e5, ["−200k", "0", "200k"]),
        ([0, 5000, 10_000], 5000, ["0", "5000", "10000"]),
        ([1e-17, 0.25, 0.5], 0.25, ["0", "0.25", "0.50"]),
        ([0, 5e-6, 1e-5], 5e-6, ["0", "0.5e−5", "1.0e−5"]),
    ],
)
def test_the_ticks_of_an_axis_are_written_alike(values, spacing, texts):
    assert tick_texts(values, spacing) == texts


def test_a_plot_states_its_least_and_greatest_value_unless_it_is_level(qtbot):
    plot, x = Plot(), np.linspace(0, 2 * np.pi, 9)
    qtbot.addWidget(plot)
    plot.show_curves(x, 12.3456 * np.sin(x), np.where(x > 1, 20, np.nan))
    assert plot.extremes.text() == "−12.35 to 20"
    plot.show_curves(x, 0 * x + 25)
    assert plot.extremes.text() == ""
