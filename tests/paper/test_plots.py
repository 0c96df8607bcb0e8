import pytest

from shatterproof.errors import InputError
from shatterproof.report.plots import add_legend, figure_bytes, new_figure, save_figure, series_style

NOT_MATHEMATICS = r"_cost $\nosuch{ and $"


def awkward_figure():
    figure, (axes,) = new_figure()
    axes.loglog([1, 30], [0.5, 1e-4], label=NOT_MATHEMATICS, **series_style(0))
    axes.plot([1, 2], [1, 1])
    axes.set_title(NOT_MATHEMATICS + "\x00\u6f22")
    add_legend(axes)
    return figure


def test_users_text_is_drawn_as_it_is():
    figure = awkward_figure()
    svg = figure_bytes(figure, "svg")
    assert [text.get_text() for text in figure.axes[0].get_legend().texts] == [NOT_MATHEMATICS]
    assert b"mathdefault" not in svg
    assert b"<!-- 0.001 -->" in svg


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")])
def test_the_name_decides_the_format(tmp_path, name, start):
    save_figure(awkward_figure(), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert len(list(tmp_path.iterdir())) == 1


def test_another_ending_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.pdf or \.svg"):
        save_figure(new_figure()[0], tmp_path / "a.jpg")
