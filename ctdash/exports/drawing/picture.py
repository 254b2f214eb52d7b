"""What every drawing shares: the style, the fonts, the legend and note below it, and the files that it gives."""

import html
import io
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from ctdash.exports.writing import xml_text
from ctdash.figures.theme import INK, MUTED

POINTS = 0.75  # In a pixel.
FONT_SIZE, SMALL_FONT, LINE_HEIGHT = 11, 10, 1.2
_PIXELS_PER_INCH, _PRINT_DPI = 96, 300
_MARGIN, _SWATCH, _COLUMN_GAP = 4, 3.0, 1.2  # Pixels, and twice in font sizes.
# A letter comes from the first installed font that has it. DejaVu Sans comes with matplotlib.
_FONTS = (
    "Arial", "Liberation Sans", "DejaVu Sans", "Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic",
    "Meiryo", "IPAexGothic", "IPAGothic", "Microsoft YaHei", "PingFang SC", "Malgun Gothic", "Apple SD Gothic Neo",
    "Noto Sans Thai", "Noto Sans Devanagari", "Nirmala UI", "Leelawadee UI", "Arial Unicode MS",
)  # fmt: skip
# Without dates, the same picture gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}
# Matplotlib's settings and font objects belong to the whole process, and the server has threads.
_TURN = threading.RLock()


@cache
def _settings() -> dict[Any, Any]:
    installed = set(fontManager.get_font_names())
    return {
        "font.family": [*(name for name in _FONTS if name in installed), "sans-serif"],
        "font.sans-serif": ["Arial", "Helvetica", "DejaVu Sans"],
        "font.size": FONT_SIZE * POINTS,
        "text.color": INK,
        "text.parse_math": False,  # A $ in a name is a $.
        "text.hinting": "no_hinting",  # So that text is equally wide in every format.
        "svg.fonttype": "none",
        "svg.hashsalt": "ctdash",
        "pdf.fonttype": 42,
        "lines.scale_dashes": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
    }


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the user's own matplotlib settings are."""
    with _TURN, matplotlib.style.context(_settings(), after_reset=True):
        yield


class Picture(Figure):
    """A matplotlib figure. Its notes and legends stack from the bottom up, and make it taller."""

    def __init__(self, width: float, height: float, label: str) -> None:
        super().__init__((width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH), _PIXELS_PER_INCH)
        FigureCanvasAgg(self)
        self.set_label(xml_text(label))
        self._width, self._height, self._below = width, height, 0.0
        self._from_bottom = Affine2D().scale(1 / _PIXELS_PER_INCH) + self.dpi_scale_trans

    def add_note(self, *sentences: str) -> None:
        lines = wrapped(" ".join(filter(None, sentences)), self._width - 2 * _MARGIN, SMALL_FONT)
        for number, line in enumerate(lines, 1):
            y = self._below + _MARGIN + LINE_HEIGHT * SMALL_FONT * (len(lines) - number)
            self.text(_MARGIN, y, line, size=SMALL_FONT * POINTS, transform=self._from_bottom)
        if lines:
            self._grow(LINE_HEIGHT * SMALL_FONT * len(lines) + 2 * _MARGIN)

    def add_legend(self, entries: Sequence[tuple[Any, str]], **options: Any) -> None:
        """In as many columns as fit."""
        if not entries:
            return
        room, beside = self._width - 2 * _MARGIN, (_SWATCH + 0.5 + _COLUMN_GAP) * SMALL_FONT
        labels = [wrapped(name, room - beside, SMALL_FONT) for _, name in entries]
        widths = [max((text_width(line, SMALL_FONT) for line in lines), default=0) for lines in labels]
        legend = self.legend(
            [handle for handle, _ in entries],
            ["\n".join(lines) for lines in labels],
            loc="lower left",
            bbox_to_anchor=(_MARGIN, self._below + _MARGIN),
            bbox_transform=self._from_bottom,
            ncols=max(int((room + _COLUMN_GAP * SMALL_FONT) // (max(widths) + beside)), 1),
            fontsize=SMALL_FONT * POINTS,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.35,
            handlelength=_SWATCH,
            handletextpad=0.5,
            columnspacing=_COLUMN_GAP,
            **options,
        )
        self._grow(legend.get_window_extent().height + 2 * _MARGIN)

    def add_box(self, left: float, top: float, width: float, height: float) -> Axes:
        return self.add_axes(
            (
                left / self._width,
                1 - (top + height) / self._whole(),
                width / self._width,
                height / self._whole(),
            )
        )

    def add_sheet(self) -> Axes:
        """Bare axes over the drawing, in pixels from its top left."""
        sheet = self.add_box(0, 0, self._width, self._height)
        sheet.set(xlim=(0, self._width), ylim=(self._height, 0), gid="sheet")
        sheet.set_axis_off()
        return sheet

    def content(self, format: str) -> bytes:
        """Of an "svg", a "pdf" or a 300 dpi "png" file."""
        file = io.BytesIO()
        self.savefig(file, format=format, dpi=_PRINT_DPI, metadata=_METADATA[format])
        return file.getvalue()

    def inline(self) -> str:
        """As an element of an HTML page."""
        element = self.content("svg").decode().partition("<svg ")[2]
        # Matplotlib numbers the groups of every picture alike, and ids in one page must differ.
        element = re.sub(r'<g id="[^"]*"', "<g", element)
        return f'<svg role="img" aria-label="{html.escape(str(self.get_label()))}" {element}'

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with house_style():
            letters = {letter for text in self.findobj(Text) for letter in text.get_text()}
            # Matplotlib would embed such a font as TrueType, which it is not, and strict readers refuse that.
            if any(map(_has_postscript_outline, letters)):
                matplotlib.rcParams["pdf.fonttype"] = 3
            super().savefig(*arguments, **options)

    def draw(self, renderer: Any) -> None:
        """Ticks take their font only now, and a notebook draws without `savefig`."""
        with _TURN, matplotlib.rc_context(_settings()):
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.content("png"), {"width": round(self._width)}

    def _grow(self, pixels: float) -> None:
        """At the bottom. The axes keep their size and their distance from the top."""
        kept = self._whole() / (self._whole() + pixels)
        self._below += pixels
        self.set_figheight(self._whole() / _PIXELS_PER_INCH)
        for axes in self.axes:
            left, bottom, width, height = axes.get_position().bounds
            axes.set_position((left, 1 - kept * (1 - bottom), width, kept * height))

    def _whole(self) -> float:
        return self._height + self._below


def text_width(text: str, size: float = FONT_SIZE) -> float:
    return size * sum(map(_letter_width, text))


@cache
def _letter_width(letter: str) -> float:
    """In font sizes. Measured between two bars, since a space alone has no extent."""
    font = FontProperties(size=100)
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, font, False)[0] for text in (f"|{letter}|", "||")
    )
    return (with_it - without) / 100


@cache
def _has_postscript_outline(letter: str) -> bool:
    """In the font that draws it, as in Noto Sans CJK. The version of the table "maxp" tells."""
    fonts = (get_font(findfont(FontProperties(family=[family]))) for family in _settings()["font.family"])
    font = next((font for font in fonts if font.get_char_index(ord(letter))), None)
    table = font and font.get_sfnt_table("maxp")
    return bool(table and table["version"][0] == 0)


def wrapped(text: str, width: float, size: float = FONT_SIZE) -> list[str]:
    """Lines that fit. They break after a space, a hyphen or an underscore, and inside a word only if they must."""
    lines = [""]
    for word in re.findall(r"[^ _-]*[ _-]?", re.sub(r"[\t\r\n]", " ", xml_text(text))):
        for piece in [word] if text_width(word.rstrip(), size) <= width else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip(), size) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]


def colour(css: str) -> Any:
    """Matplotlib does not read rgb() and rgba()."""
    if not css.startswith("rgb"):
        return css
    red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", css))
    return (red / 255, green / 255, blue / 255, *alpha)


def on_white(css: str, opacity: float = 1) -> tuple[float, float, float]:
    """The opaque colour that it gives on paper."""
    red, green, blue, alpha = to_rgba(colour(css))
    share = alpha * opacity
    return 1 - share * (1 - red), 1 - share * (1 - green), 1 - share * (1 - blue)


def dashes(pattern: Sequence[float]) -> Any:
    """A line style from lengths in pixels."""
    return (0, tuple(POINTS * length for length in pattern)) if pattern else "solid"
