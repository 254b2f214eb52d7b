// The numbers behind a chart or a network, as a table: for screen readers, and for whoever wants them.
{
  const { h } = ctdash;
  const ROWS = 21;
  const values = (packed) => (Array.isArray(packed) ? packed : new Float64Array(ctdash.bytes(packed.bdata).buffer));
  const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
  const evenly = (count) => [...new Set(Array.from({ length: ROWS }, (_, k) => Math.round((k * (count - 1)) / (ROWS - 1))))];

  // One row for each of some points of each curve. A band runs along its top and back along its bottom.
  ctdash.chartTable = ({ data, layout }) => {
    const shown = (axis, value) => axis.ticktext?.[axis.tickvals.indexOf(value)] ?? ctdash.format(value, 3);
    const rows = data.filter((trace) => trace.name).flatMap((trace) => {
      const [x, y, name] = [values(trace.x), values(trace.y), unescaped(trace.name)];
      const count = trace.fill ? Math.floor(x.length / 2) : x.length;
      const at = (k) => (trace.fill ? `${ctdash.format(y.at(-1 - k), 3)} to ${ctdash.format(y[k], 3)}` : shown(layout.yaxis, y[k]));
      return count ? evenly(count).map((k) => [trace.fill ? `${name} (shaded)` : name, shown(layout.xaxis, x[k]), at(k)]) : [];
    });
    return { head: ["Curve", ...[layout.xaxis, layout.yaxis].map((axis) => unescaped(axis.title?.text || "Value"))], rows };
  };

  // `table` is a function, so that nothing is built until the table is asked for.
  ctdash.PictureTools = ({ id, label, table }) => {
    const [open, setOpen] = React.useState(false);
    const close = () => setOpen(false);
    const save = (format) =>
      h(ctdash.Button, { key: format, label: format, title: `Save as ${format}: ${label}`, action: { type: "save_picture", id, format: format.toLowerCase() } });
    return h(
      React.Fragment,
      null,
      h("div", { className: "switch picture", id: `${id}-save` },
        h("button", { type: "button", title: `As a table: ${label}`, onClick: () => setOpen(true) }, "Table"),
        ["SVG", "PNG"].map(save)),
      open && ReactDOM.createPortal(
        h(ctdash.Dialog, { label, onClose: close },
          h("h2", null, label),
          h(ctdash.Table, { id: "picture-table", ...table() }),
          h("div", { className: "buttons" }, h("button", { type: "button", onClick: close }, "Close"))),
        document.body,
      ),
    );
  };
}
