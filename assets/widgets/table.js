// Tables, drawn in one piece: a Dash component for each cell would be slow.
{
  const { h } = ctdash;
  const MOST_STACKED_COLUMNS = 5;
  const kindOf = (cell) => (typeof cell === "string" && cell.length > 50 ? "sentence" : undefined);
  const content = (cell) => (cell?.type ? h(ctdash[cell.type], cell.props) : ctdash.keepingUnits(cell));

  ctdash.Table = ({ id, head, rows, className = "" }) => {
    const ref = React.useRef();
    const width = ctdash.useSize(ref)?.width;
    React.useLayoutEffect(() => {
      const box = ref.current;
      box.toggleAttribute("data-stacked", false);
      box.toggleAttribute("data-stacked", box.scrollWidth > box.clientWidth + 1);
    }, [width, rows]);
    return h(
      "div",
      {
        id,
        ref,
        className: `table ${className}`,
        tabIndex: 0,
        style: { "--columns": Math.min(head.length - 1, MOST_STACKED_COLUMNS) },
      },
      h(
        "table",
        null,
        h(
          "thead",
          null,
          h(
            "tr",
            null,
            head.map((text, k) =>
              h(text ? "th" : "td", { key: k, scope: text ? "col" : undefined }, content(text)),
            ),
          ),
        ),
        h(
          "tbody",
          null,
          rows.map((row, r) =>
            h(
              "tr",
              { key: r },
              row.map((cell, k) =>
                h(
                  k ? "td" : "th",
                  {
                    key: k,
                    scope: k ? undefined : "row",
                    className: kindOf(cell),
                    "data-heading": typeof head[k] === "string" ? head[k] : undefined,
                  },
                  content(cell),
                ),
              ),
            ),
          ),
        ),
      ),
    );
  };

  ctdash.Badge = ({ text, look, title }) => h("span", { className: `badge ${look}`, title }, text);

  ctdash.WithInterval = ({ text, interval }) =>
    h("span", { className: "with-interval" }, content(text), h("small", null, content(interval)));

  ctdash.Name = ({ name, colour }) =>
    h("span", { className: "chip", title: name, style: { "--colour": colour } }, name);

  // `zero`, `value` and the ends of `interval` are shares of the width.
  ctdash.Bar = ({ zero, value, interval, colour, text, note, title }) => {
    const span = (className, from, to) =>
      h("i", {
        className,
        style: { left: `${100 * Math.min(from, to)}%`, width: `${100 * Math.abs(to - from)}%` },
      });
    return h(
      "div",
      { className: `bar${note ? " ruled-out" : ""}`, title, style: { "--colour": colour } },
      h(
        "div",
        null,
        span("fill", zero, value),
        span("zero", zero, zero),
        interval && span("whisker", ...interval),
      ),
      h("span", null, text),
      note && h("small", null, note),
    );
  };
}
