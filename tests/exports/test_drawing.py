import io
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree.ElementTree import fromstring

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import ctdash
from ctdash import InputError, Model
from ctdash.exports.drawing import FORMATS, chart_svg, draw
from ctdash.exports.drawing.picture import house_style
from ctdash.exports.pictures import picture as drawn
from ctdash.figures.charts import axis, chart, line, time_chart, typed
from ctdash.figures.networks import ct_network, dt_network
from ctdash.figures.theme import NEGATIVE, POSITIVE
from ctdash.model.profile import Profile

LONG = "Worry about the week ahead and all that might go wrong in it"


def parts(picture, kind):
    """The artists of one kind, by the rest of their id."""
    found = picture.findobj(lambda artist: (artist.get_gid() or "").startswith(f"{kind}-"))
    return {artist.get_gid().removeprefix(f"{kind}-"): artist for artist in found}


def points(artist):
    """In pixels from the top left."""
    return artist.get_path().vertices @ [1, 1j]


def middle(node):
    corners = points(node)
    return complex(*((ends.min() + ends.max()) / 2 for ends in (corners.real, corners.imag)))


def words(svg):
    """The text of a saved picture, whichever way its lines break."""
    return " ".join(text.text for text in fromstring(svg).iterfind(".//{*}text"))


def legend(picture):
    return [text.get_text() for each in picture.legends for text in each.get_texts()]


def dense(p):
    drift = np.random.default_rng(p).normal(0, 0.2, (p, p)) - np.eye(p)
    return Model(drift, [f"{LONG[: 10 + 3 * k].strip()} {k}" for k in range(p)])


@pytest.mark.parametrize("p", [2, 4, 7])
def test_an_arrow_runs_from_the_column_to_the_row(p):
    for outcome, cause in [(0, 0), (0, 1), (1, 0), (p - 1, 0), (0, p - 1), (p // 2, p - 1)]:
        drift = np.zeros((p, p))
        drift[outcome, cause] = 1
        picture = draw(ct_network(Model(drift)))
        labels = {text.get_text(): complex(*text.get_position()) for text in picture.axes[0].texts}
        del labels["1.00"]
        ([shaft], [head]) = (parts(picture, kind).values() for kind in ("shaft", "head"))
        tail, (tip, *wings) = points(shaft)[0], points(head)[:-1]
        nearest = [min(labels, key=lambda name, at=at: abs(labels[name] - at)) for at in (tail, tip)]
        assert nearest == [f"Y{cause + 1}", f"Y{outcome + 1}"]
        assert abs(tip - labels[nearest[1]]) < abs(np.mean(wings) - labels[nearest[1]])


def test_sign_and_doubt_show_without_colour_and_the_legend_says_so():
    network = ct_network(Model([[0, -1], [2, 0]])) | {
        "doubtful": typed([0, 0, 1, 0], "u1"),
        "untested": False,
    }
    picture = draw(network)
    shafts, heads = parts(picture, "shaft"), parts(picture, "head")
    looks = {
        key: (each.get_color(), each.is_dashed(), to_hex(heads[key].get_fc())) for key, each in shafts.items()
    }
    assert looks == {"1-0": (NEGATIVE, True, NEGATIVE), "0-1": (POSITIVE, False, "#ffffff")}
    assert {key: text.get_text() for key, text in parts(picture, "value").items()} == {
        "1-0": "−1.00",
        "0-1": "2.00",
    }
    assert legend(picture) == ["Positive", "Negative", "Pale: could be zero"]


def test_a_network_too_full_for_values_has_a_scale_of_widths():
    model = dense(12)
    picture = draw(ct_network(model))
    assert not parts(picture, "value")
    assert legend(picture)[-1] == f"Size {np.abs(model.drift - np.diag(model.drift.diagonal())).max():.2f}"


def test_a_sparse_network_of_six_has_all_its_values_in_view():
    picture = draw(ct_network(Model(0.5 * np.eye(6, k=-1) - np.eye(6))), 321)
    values, sheet = parts(picture, "value").values(), picture.axes[0].bbox
    assert len(values) == 11
    assert all(sheet.contains(*corner) for text in values for corner in text.get_window_extent().corners())


@pytest.mark.parametrize("width", [321, 661])
@pytest.mark.parametrize("p", [3, 4, 6, 10, 20])
def test_arrows_and_values_stay_in_view_and_values_hide_nothing(p, width):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        links = rng.normal(0, 0.3, (p, p)) * (rng.random((p, p)) < (1 if p <= 4 else 1.2 / p))
        picture = draw(ct_network(Model(links - np.eye(p), dense(p).variables)), width)
        with house_style():
            shafts, heads, values, nodes = (
                [each.get_window_extent() for each in parts(picture, kind).values()]
                for kind in ("shaft", "head", "value", "node")
            )
        sheet = picture.axes[0].bbox
        assert all(sheet.contains(*corner) for box in shafts + heads + values for corner in box.corners())
        assert len(values) == len(shafts) or (p > 4 and not values)
        assert all(box.count_overlaps(values + nodes) == 1 for box in values)


def test_an_arrow_between_overlapping_nodes_goes_around_them():
    model = Model([[0, 0], [1, 0]], profiles=[Profile(position=(0, 0)), Profile(position=(0.1, 0))])
    picture = draw(ct_network(model))
    [shaft] = parts(picture, "shaft").values()
    for node in parts(picture, "node").values():
        assert not node.get_path().contains_points(shaft.get_xydata()[1:]).any()


def test_the_nearest_frame_is_drawn_with_its_halo():
    lagged = np.array([[[0, 0.25], [0, 0]], [[0, 0.75], [0, 0]]])
    picture = draw(dt_network(Model(-np.eye(2)), np.array([1.0, 2.0]), lagged), dt=1.8)
    assert [text.get_text() for text in parts(picture, "value").values()] == ["0.75"]
    assert list(parts(picture, "shaft-halo")) == ["1-0"]


@pytest.mark.parametrize("width", [321, 661])
@pytest.mark.parametrize("p", [2, 4, 12])
def test_nothing_is_clipped_no_nodes_overlap_and_every_name_is_whole(p, width):
    model = dense(p)
    for key in ("lagged-grid", "heatmap", "tec", "ct-network"):
        picture = drawn(key, model, 2, width=width)
        with house_style():
            used, page = picture.get_tightbbox(), picture.bbox_inches
        assert (used.min >= -0.005).all() and (used.max <= page.max + 0.005).all()
        said = words(picture.content("svg"))
        assert key == "lagged-grid" or all(name in said for name in model.variables)
    boxes = [node.get_window_extent() for node in parts(picture, "node").values()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * p


# An SVG holds the letters themselves, also on a computer that has no font for them.
@pytest.mark.filterwarnings("ignore:Glyph .* missing from font")
@pytest.mark.parametrize("key", ["ct-network", "tec"])
def test_names_stay_text(key):
    names = ["<b>x</b>", r"$a^$ \x", "_low & 不安"]
    said = words(drawn(key, Model(0.1 - np.eye(3), names), 1).content("svg"))
    assert all(name in said for name in names)


def test_a_curve_has_its_values_and_ticks():
    x, y = np.array([0.0, 2, 4]), np.array([0.0, -1, 2])
    [axes] = draw(time_chart([line(x, y, "y", "red")], 4, None, "a < b")).axes
    assert axes.lines[-1].get_xydata().T.tolist() == [x.tolist(), y.tolist()]
    ticks = {tick.get_text(): tick.get_position()[1] for tick in axes.get_yticklabels()}
    assert (ticks["−1"], ticks["2"], axes.get_ylabel(), axes.get_xlim()) == (-1, 2, "a < b", (0, 4))


@pytest.mark.parametrize("model", [ctdash.example("stress"), dense(30)])
def test_no_two_lagged_curves_look_alike_in_grey(model):
    [key] = drawn("lagged", model, 2).legends
    svg = fromstring(key.figure.content("svg"))
    paths = [
        group.find("{*}path") for group in svg.find(".//*[@id='legend_1']") if "line2d" in group.get("id")
    ]
    dashes = [re.findall(r"dasharray: [^;]*", path.get("style")) for path in paths]
    looks = {
        (each.get_marker(), each.get_fillstyle(), *dash)
        for each, dash in zip(key.get_lines(), dashes, strict=True)
    }
    assert len(looks) == len(paths) >= 12


def test_bands_shades_named_ticks_and_a_log_axis():
    band = {
        "x": [1, 10, 10],
        "y": [0, 1, 2],
        "fill": "toself",
        "fillcolor": "rgba(255,0,0,0.2)",
        "mode": "none",
    }
    dots = {"x": [1, 10], "y": [0, 1], "mode": "markers", "marker": {"color": "blue"}, "name": "Dots"}
    x = axis("x") | {"type": "log", "range": [0, 2], "tickvals": [1, 10, 1000], "ticksuffix": "%"}
    y = axis("y") | {"tickvals": [0, 1, 9], "ticktext": ["low", "high", "outside"]}
    figure = chart([band | {"name": "Band", "showlegend": False}, dots], x, y)
    figure["layout"]["shapes"] = [
        {"x0": 5, "x1": 10, "yref": "paper", "y0": 0, "y1": 1, "fillcolor": "black"}
    ]
    picture = draw(figure)
    [axes] = picture.axes
    assert [patch.get_facecolor() for patch in axes.patches] == [(0, 0, 0, 1), (1, 0, 0, 0.2)]
    assert [tick.get_text() for tick in axes.get_xticklabels() + axes.get_yticklabels()] == [
        "1%",
        "10%",
        "low",
        "high",
    ]
    assert (axes.get_xscale(), axes.get_xlim(), legend(picture)) == ("log", (1, 100), ["Dots"])


def nearest(texts, at, axis):
    return min(
        texts, key=lambda text: abs(text.get_window_extent().get_points().mean(0)[axis] - at[axis])
    ).get_text()


@pytest.mark.parametrize("key", ["lagged-grid", "heatmap"])
def test_an_effect_stands_under_its_cause_and_beside_its_outcome(key):
    picture = drawn(key, Model([[-1, 0, 0], [0, -1, 0], [2, 0, -1]], list("ABC")), 1)
    picture.draw_without_rendering()
    if key == "heatmap":
        axes = picture.axes[0]
        [cell] = [text for text in axes.texts if text.get_text() == f"{2 / np.e:.2f}"]
        columns, rows = axes.get_xticklabels(), axes.get_yticklabels()
    else:
        [cell] = [axes for axes in picture.axes if axes.lines and max(axes.lines[-1].get_ydata()) > 0.1]
        assert cell.lines[-1].get_xydata()[-1] == pytest.approx([1, 2 / np.e])
        columns, rows = picture.axes[-1].texts[:3], picture.axes[-1].texts[3:6]
    at = cell.get_window_extent().get_points().mean(0)
    assert (nearest(columns, at, 0), nearest(rows, at, 1)) == ("A", "C")


@pytest.mark.parametrize(("p", "small"), [(3, "−0.0004"), (15, "−0.00")])
def test_a_heatmap_writes_0_only_for_no_effect(p, small):
    drift = -np.eye(p)
    drift[1, 0] = -0.001
    texts = [text.get_text() for text in drawn("heatmap", Model(drift), 1).axes[0].texts]
    assert (texts[p], texts[1]) == (small, "0")


def test_markers_stand_where_curves_differ():
    [axes] = drawn("lagged", Model([[-1, 0.3], [0.6, -2]]), 12).axes
    marked = [each.get_ydata()[each.get_markevery()] for each in axes.lines if each.get_markevery()]
    assert len(marked) >= 2
    assert np.abs(marked).min() > 0.005


def test_bars_start_at_zero():
    bars = {"type": "bar", "x": ["a", "b"], "y": [3, 4], "marker": {"color": "red"}}
    [axes] = draw(chart([bars], axis(""), axis(""))).axes
    assert [(bar.get_center()[0], bar.get_height()) for bar in axes.patches] == [(0, 3), (1, 4)]
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["a", "b"]
    assert axes.get_ylim()[0] <= 0


@pytest.mark.parametrize(
    "y", [[0, 0, 0], [3, 3, 3], [0, 1e-200, 0], [0, 1e200, 1], [1, 2, np.nan], [1, 2, np.inf]]
)
def test_flat_and_extreme_curves_have_ticks(y):
    picture = draw(time_chart([line(np.arange(3.0), np.array(y), "y", "red")], 2, None, "y"))
    assert len(picture.axes[0].get_yticks()) >= 3
    assert b"nan" not in picture.content("svg")


def test_a_trace_that_cannot_be_drawn_is_refused():
    with pytest.raises(InputError, match="lines, dots"):
        chart_svg({"data": [{"type": "pie", "values": [1, 2]}], "layout": {}})


@pytest.mark.parametrize(
    ("key", "errors", "said"),
    [("ct-network", None, "Open head"), ("ct-network", 1, "Pale"), ("dt-network", 1, "Open head")],
)
def test_a_saved_network_names_only_its_own_marks_of_doubt(key, errors, said):
    model = Model([[-1, 0.5], [0, -2]], drift_se=errors and np.full((2, 2), errors))
    picture = words(drawn(key, model, 1).content("svg"))
    assert [mark for mark in ("Open head", "Pale") if mark in picture] == [said]


def test_files_are_fit_for_print_and_the_same_in_any_thread_and_style():
    def files(_):
        picture = drawn("tec", ctdash.example("stress"), 1, width=96 * 3)
        return [picture.content(format) for format in FORMATS]

    _, pdf, png = first = files(0)
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "path"}), ThreadPoolExecutor(3) as threads:
        assert list(threads.map(files, range(3))) == [first] * 3
        assert matplotlib.rcParams["font.size"] == 30
    image = Image.open(io.BytesIO(png))
    assert (image.width, round(image.info["dpi"][0])) == (900, 300)
    assert (b"/FontFile2" in pdf, b"/Type3" in pdf, b"CreationDate" in pdf) == (True, False, False)


def test_matplotlib_waits_for_the_first_picture_and_pyplot_is_never_used():
    code = (
        "import sys, ctdash.cli.commands.export, ctdash.web.app; assert 'matplotlib' not in sys.modules;"
        "ctdash.report(ctdash.example('stress'), 1); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
