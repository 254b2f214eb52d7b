// The drift matrix. Only the active cell holds an input, which keeps 100 × 100 cells light.
{
  const { h, dispatch } = ctdash;
  const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const MOST_WITH_INTERVALS = 4;

  function nextCell(event, [row, column], size) {
    if (event.key === "Enter") return [Math.min(row + 1, size - 1), column];
    if (event.key === "Tab") {
      const at = row * size + column + (event.shiftKey ? -1 : 1);
      return at >= 0 && at < size * size ? [Math.floor(at / size), at % size] : null;
    }
    const move = MOVES[event.key];
    if (!move || event.shiftKey) return null;
    // Inside the text, left and right move the caret.
    const { selectionStart: start, selectionEnd: end, value } = event.target;
    if ((move[1] < 0 && start > 0) || (move[1] > 0 && end < value.length)) return null;
    return [row + move[0], column + move[1]].map((at) => Math.max(0, Math.min(size - 1, at)));
  }

  // An input shows only the start of a long number, and that of -4.1e-12 is another number.
  const withoutExponent = (value) =>
    String(value).includes("e-")
      ? value.toLocaleString("en-US", { maximumSignificantDigits: 17 })
      : String(value);

  // The columns make room for the longest text. Intervals are in smaller type, on two lines.
  function mostLetters({ texts, intervals }) {
    const ends = texts.length <= MOST_WITH_INTERVALS ? (intervals ?? []).flat() : [];
    const lines = ends.flatMap((text) => text.replace(" to ", " to\n").split("\n"));
    const longest = (all) => all.reduce((most, text) => Math.max(most, text.length), 0);
    return Math.max(longest(texts.flat()), 0.7 * longest(lines));
  }

  function Editor({ row, column, value, label, size, grid }) {
    const input = React.useRef();
    React.useLayoutEffect(() => void (grid.current.takesFocus && input.current.focus()), []);
    const { onEdit, onPaste, activate } = grid.current;
    return h(ctdash.Field, {
      label,
      inputRef: input,
      value: withoutExponent(value),
      action: { ...onEdit, row, column },
      onFocus: () => grid.current.keepsSelection || grid.current.select(row, column),
      onKeyDown(event) {
        if (event.key === "Escape") return event.target.closest(".grid").nextElementSibling.focus();
        const next = nextCell(event, [row, column], size);
        if (!next) return;
        event.preventDefault();
        // After Enter, the effect that was just edited stays in view.
        activate(...next, event.key === "Enter");
      },
      onPaste(event) {
        const text = event.clipboardData.getData("text/plain");
        if (!/[\t\n;]|\d\s+[-−+.\d]/.test(text.trim())) return;
        event.preventDefault();
        dispatch({ ...onPaste, row, column, value: text });
      },
    });
  }

  const Row = React.memo(
    ({ row, values, texts, intervals, names, short, colour, scale, selected, active, grid }) => {
      const { onEdit, onRename, onRemove } = grid.current;
      const name = names[row];
      const head = onEdit
        ? [
            short && h("span", { key: "short", className: "short", "aria-hidden": true }, short),
            h(ctdash.Field, {
              key: "name",
              label: `Name of variable ${row + 1}`,
              className: "name",
              value: name,
              action: { ...onRename, variable: row },
            }),
            h(
              "button",
              {
                key: "remove",
                type: "button",
                className: "quiet remove",
                title: `Remove ${name}`,
                "aria-label": `Remove ${name}`,
                onClick: () => dispatch({ ...onRemove, variable: row }),
              },
              "×",
            ),
          ]
        : h("span", { title: name, className: short && "short" }, short ?? name);
      return h(
        "tr",
        null,
        h("th", { scope: "row" }, h("div", { style: { "--colour": colour } }, head)),
        values.map((value, column) => {
          const label = `${names[column]} → ${name}`;
          const interval = intervals?.[column];
          const cell = {
            key: column,
            title: interval ? `${label}: ${texts[column]} (95%: ${interval})` : `${label}: ${value}`,
            "data-cell": `${row},${column}`,
            className: `${value > 0 ? "raises" : value < 0 ? "lowers" : "zero"}${column === selected ? " selected" : ""}`,
            style: { "--strength": `${Math.round(8 + (42 * Math.abs(value)) / scale)}%` },
          };
          return h(
            "td",
            cell,
            h("span", null, texts[column]),
            interval &&
              names.length <= MOST_WITH_INTERVALS &&
              h("small", null, interval.replace(" to ", " to\n")),
            column === active && h(Editor, { row, column, value, label, size: names.length, grid }),
          );
        }),
      );
    },
    (before, after) => Object.keys(after).every((key) => String(before[key]) === String(after[key])),
  );

  // Long names on a few lines, with their ends, which a plain ellipsis would hide.
  function shortNames(names, box) {
    const { fontFamily } = getComputedStyle(box);
    const [corner, column] = ["th.to", "th[title]"].map((head) => box.querySelector(head).clientWidth);
    const fit = (name, pixels, room, most) => ctdash.wrapped(name, `${pixels}px ${fontFamily}`, room, most);
    const row = (name) => (fit(name, 12, corner - 16, 1)[0] === name ? null : fit(name, 11, corner - 18, 2));
    const head = (name) => (box.matches(".many") ? fit(name, 11, 94, 2) : fit(name, 11, column, 3));
    return {
      rows: names.map((name) => row(name)?.join("\n")),
      columns: names.map((name) => head(name).join("\n")),
    };
  }

  // Where scrolling cuts a column, "−0.02" would read as "−0.0" or "0.02".
  function markCutColumns(box) {
    const start = box.getBoundingClientRect().left;
    const left = Math.max(start, box.querySelector("th.to").getBoundingClientRect().right);
    const right = start + box.clientWidth;
    const heads = [...box.querySelectorAll("th[title]")].map((head) => head.getBoundingClientRect());
    for (const cell of box.querySelectorAll("[data-cut]")) cell.removeAttribute("data-cut");
    heads.forEach((head, column) => {
      if (![left, right].some((edge) => head.left + 2 < edge && edge < head.right - 2)) return;
      for (const cell of box.querySelectorAll(`[data-cell$=",${column}"]`)) cell.setAttribute("data-cut", "");
    });
  }

  ctdash.Grid = (props) => {
    const { id, names, colours, values, scale, selection, onEdit, onSelect } = props;
    const [active, setActive] = React.useState([0, 0]);
    const [activeRow, activeColumn] = active.map((at) => Math.min(at, names.length - 1));
    const grid = React.useRef({});
    Object.assign(grid.current, props, {
      select: (row, column) => dispatch({ ...onSelect, value: [column, row] }),
      activate(row, column, keepsSelection = false) {
        if (row === activeRow && column === activeColumn) return;
        document.activeElement.blur(); // Commits what was typed, before its input goes.
        Object.assign(grid.current, { takesFocus: true, keepsSelection });
        setActive([row, column]);
      },
    });
    React.useEffect(() => void Object.assign(grid.current, { takesFocus: false, keepsSelection: false }));

    const onMouseDown = (event) => {
      const cell = event.target.closest("td[data-cell]");
      if (!onEdit || !cell) return;
      const [row, column] = cell.dataset.cell.split(",").map(Number);
      const focused = event.target === document.activeElement;
      if (focused && cell.matches(".selected")) return;
      event.preventDefault();
      if (focused) grid.current.select(row, column);
      cell.querySelector("input")?.focus();
      grid.current.activate(row, column);
    };
    const [cause, outcome] = selection;
    const box = React.useRef();
    const width = ctdash.useSize(box)?.width;
    const short = React.useMemo(() => width && shortNames(names, box.current), [String(names), width]);
    const letters = mostLetters(props);
    React.useEffect(() => markCutColumns(box.current), [names.length, letters, width]);
    const heads = names.map((name, k) =>
      h(
        "th",
        {
          key: k,
          scope: "col",
          title: name,
          style: { "--colour": colours[k] },
          className: k === cause ? "selected" : undefined,
        },
        h("span", null, short?.columns[k] ?? name),
      ),
    );
    return h(
      React.Fragment,
      null,
      h(
        "div",
        {
          id,
          ref: box,
          className: `grid ${names.length > 5 ? "many" : "few"}`,
          style: { "--size": names.length, "--letters": letters },
          onMouseDown,
          onScroll: () => markCutColumns(box.current),
          tabIndex: onEdit ? undefined : 0,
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
              h("td", null),
              h(
                "th",
                { colSpan: names.length, scope: "colgroup", className: "from" },
                h("span", null, "from (cause)"),
              ),
            ),
            h("tr", null, h("th", { scope: "col", className: "to" }, "to (outcome)"), heads),
          ),
          h(
            "tbody",
            null,
            values.map((cells, row) =>
              h(Row, {
                key: row,
                row,
                values: cells,
                texts: props.texts[row],
                intervals: props.intervals?.[row],
                names,
                short: short?.rows[row],
                colour: colours[row],
                scale,
                grid,
                selected: row === outcome ? cause : -1,
                active: onEdit && row === activeRow ? activeColumn : -1,
              }),
            ),
          ),
        ),
      ),
      // Escape lands here, so that Tab goes on past the grid.
      h("span", { tabIndex: -1 }),
      !onEdit &&
        props.intervals &&
        names.length > MOST_WITH_INTERVALS &&
        h("p", { className: "caption" }, "Point at a cell to see its interval."),
    );
  };
}
