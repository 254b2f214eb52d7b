// A Cytoscape network that shows the frame at the slider's Δt. Its geometry comes from figures/geometry/.
{
  const { h, dispatch } = ctdash;

  const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const mix = (colour, share, base) =>
    `rgb(${channels(colour).map((value, k) => Math.round(share * value + (1 - share) * channels(base)[k]))})`;

  // Positions run from -1 to 1 across the room that nodes and their loops leave. Outside influences stand in a
  // gutter to their left. Where the box is less than the network needs, the whole picture is scaled down.
  // Only the browser knows the box, so this is `in_box` of figures/geometry/box.py. A test holds the two equal.
  function canvas({ node, room, spread, outside, least, reach: needed, bends_grow }, box) {
    const zoom = Math.min(1, box.width / least[0], box.height / least[1]);
    const [width, height] = [box.width / zoom, box.height / zoom];
    const [input, gutter] = [outside?.node, outside?.gutter ?? 0];
    const middle = (width + gutter) / 2;
    const margin = outside ? outside.room : Math.min(room, width / 20);
    // Arrows that bow beyond the outer nodes need the margin to grow as they do.
    const most = bends_grow ? (needed[0] * (width - gutter)) / (least[0] - gutter) : Infinity;
    const reach = [
      Math.max(needed[0], Math.min((width - gutter - node.width) / 2 - margin, spread * height, most)),
      height / 2 - node.height / 2 - room,
    ];
    const within = (value) => Math.max(-1, Math.min(1, value));
    return {
      zoom,
      node,
      input,
      inGutter: (y) => ({
        x: middle - reach[0] - node.width / 2 - gutter + input.width / 2,
        y: height / 2 + y * reach[1],
      }),
      toPixels: ([x, y]) => ({ x: middle + x * reach[0], y: height / 2 + y * reach[1] }),
      fromPixels: ({ x, y }) => [within((x - middle) / reach[0]), within((y - height / 2) / reach[1])],
    };
  }

  function nodeData({ nodes, selection }, { node }, base) {
    const corner = 1 - (2 * node.tip) / node.width;
    const outline = [-1, 0, -corner, -1, corner, -1, 1, 0, corner, 1, -corner, 1].join(" ");
    return nodes.map(({ name, label, colour }, k) => ({
      id: `n${k}`,
      variable: k,
      name,
      label,
      colour,
      fill: mix(colour, node.tint, base),
      selected: selection.includes(k),
      outline,
      ...node,
    }));
  }

  function inputData({ outside }, { input: look }, base) {
    return (outside?.nodes ?? []).map((node, k) => ({
      id: `i${k}`,
      outside: true,
      shape: "polygon",
      fill: mix(node.colour, look.tint, base),
      ...node,
      ...look,
    }));
  }

  // Cytoscape takes a control point as a share of the way, and a distance to its right.
  function curve(from, to, via, aside) {
    const [dx, dy, x, y] = [to.x - from.x, to.y - from.y, via.x - from.x, via.y - from.y];
    const length = Math.hypot(dx, dy) || 1;
    return {
      length,
      along: (dx * x + dy * y) / length ** 2,
      bow: Math.round((dx * y - dy * x) / length + aside),
    };
  }

  function edgeData(network, { cells, values, widths, doubtful }, frame, place) {
    const { nodes, selection, bends, numbers, marked, lit, undirected, untested } = network;
    const edges = [];
    for (let k = frame.start; k < frame.end; k++) {
      const weight = values[k];
      if (weight === 0) continue;
      const [outcome, cause] = [Math.floor(cells[k] / nodes.length), cells[k] % nodes.length];
      const selected = selection[0] === cause && selection[1] === outcome;
      const width = widths[k] * network.width_step;
      const [from, to] = [cause, outcome].map((variable) => place.toPixels(nodes[variable].position));
      const bend = bends[cells[k]];
      const { length, along, bow } = curve(from, to, place.toPixels(bend), bend[2]);
      const [share, hidden] = network.number_places[cells[k]] ?? [0, 0];
      const side = nodes[cause].loop_side;
      edges.push({
        id: `e${cause}-${outcome}`,
        source: `n${cause}`,
        target: `n${outcome}`,
        cause,
        outcome,
        name: `${nodes[cause].name} ${undirected ? "–" : "→"} ${nodes[outcome].name}: ${ctdash.format(weight, 3)}`,
        weight,
        width,
        selected,
        undirected,
        label: numbers || selected ? ctdash.format(weight) : "",
        along,
        bow: cause === outcome ? 0 : bow,
        offset: Math.max(0, share * (length - hidden)),
        direction: side > 0 ? "180deg" : "0deg",
        // Cytoscape puts a loop's control points 1.4 times this far from the node's centre.
        reach: network.loop_control / 1.4,
        lift: side * (network.loop_number_gap + width / 2),
        marked: marked.includes(cells[k]),
        doubtful: doubtful[k] === 1,
        untested,
        halo: width / 2 + network.halo,
        faded: lit
          ? cause !== outcome && !lit.includes(cells[k])
          : selection.length > 0 && !selected && !(selection.length === 1 && selection[0] === cause),
      });
    }
    return edges;
  }

  function inputEdgeData({ nodes, outside, selection }, place) {
    return (outside?.arrows ?? []).map(({ node, outcome, via, ...arrow }) => {
      const { input, name, y } = outside.nodes[node];
      const [from, to] = [place.inGutter(y), place.toPixels(nodes[outcome].position)];
      return {
        id: `i${node}-${outcome}`,
        source: `i${node}`,
        target: `n${outcome}`,
        outside: true,
        input,
        name: `${name} → ${nodes[outcome].name}: ${ctdash.format(arrow.weight, 2)} points`,
        label: "",
        offset: 0,
        faded: selection.length > 0,
        ...arrow,
        ...(via ? curve(from, to, place.toPixels(via), 0) : { along: 0.5, bow: 0 }),
      };
    });
  }

  // Changing elements in place is several times quicker than passing them through React.
  function update(cy, selector, wanted) {
    const ids = new Set(wanted.map((data) => data.id));
    cy.elements(selector)
      .filter((element) => !ids.has(element.id()))
      .remove();
    for (const data of wanted) {
      const element = cy.getElementById(data.id);
      if (element.empty()) cy.add({ data });
      else if (Object.keys(data).some((key) => element.data(key) !== data[key])) element.data(data);
    }
  }

  function listen(cy, { onSelect, onMove, onInput }, place) {
    const selects = (data) => (data.source ? [data.cause, data.outcome] : [data.variable]);
    const handlers = {
      tap: ({ target }) =>
        target.data("outside")
          ? onInput && dispatch({ ...onInput, value: target.data("input") })
          : onSelect && dispatch({ ...onSelect, value: target === cy ? [] : selects(target.data()) }),
      dragfree: ({ target }) =>
        onMove &&
        dispatch({
          ...onMove,
          variable: target.data("variable"),
          position: place.fromPixels(target.position()),
        }),
      mouseover: ({ target }) => target !== cy && point(target.data("name"), "pointer"),
      mouseout: () => point("", ""),
    };
    const point = (title, cursor) => {
      Object.assign(cy.container(), { title }).style.cursor = cursor;
    };
    for (const [type, handler] of Object.entries(handlers)) cy.on(type, handler);
    return () => {
      for (const [type, handler] of Object.entries(handlers)) cy.off(type, handler);
    };
  }

  ctdash.Network = ({ id, network, label, stylesheet, onSelect, onMove, onInput }) => {
    const box = React.useRef();
    const size = ctdash.useSize(box);
    const [cytoscape, instance] = ctdash.useCytoscape(id, stylesheet);
    const [dts, cells, values, widths, doubtful] = [
      network.dts,
      network.cells,
      network.values,
      network.widths,
      network.doubtful,
    ].map(ctdash.useArray);
    const perFrame = cells.length / dts.length;
    const at = ctdash.useFrame(network.dts);
    const start = at * perFrame;
    const note = network.notes?.texts[network.notes.at[at]] ?? network.note;

    // Cytoscape remembers where its box is on the page, and the box may have moved since.
    const locate = () => void instance().resize();
    React.useLayoutEffect(() => void (size && locate()), [size]);
    React.useLayoutEffect(() => {
      if (!size) return;
      const cy = instance();
      const place = canvas(network, size);
      if (cy.zoom() !== place.zoom) cy.zoom(place.zoom);
      cy.batch(() => {
        const base = ctdash.cssColour("--card");
        update(cy, "node", [...nodeData(network, place, base), ...inputData(network, place, base)]);
        cy.nodes("[!outside]:free").positions((node) =>
          place.toPixels(network.nodes[node.data("variable")].position),
        );
        cy.nodes("[?outside]")
          .ungrabify()
          .positions((node) => place.inGutter(node.data("y")));
      });
      return listen(cy, { onSelect, onMove, onInput }, place);
    }, [network, size, cytoscape]);
    React.useLayoutEffect(() => {
      if (!size) return;
      const cy = instance();
      const frame = { start, end: start + perFrame };
      const place = canvas(network, size);
      cy.batch(() =>
        update(cy, "edge", [
          ...edgeData(network, { cells, values, widths, doubtful }, frame, place),
          ...inputEdgeData(network, place),
        ]),
      );
    }, [network, size, start]);

    const table = () => ({
      head: [...(network.undirected ? ["Between", "And"] : ["From", "To"]), "Value", "Note"],
      rows: instance()
        .edges()
        .map((edge) => {
          const { weight, marked, doubtful, untested, outside } = edge.data();
          const doubt = untested ? "certainty unknown" : doubtful && "could be zero";
          const note = [outside && "in scale points", marked && "marked", doubt].filter(Boolean).join(", ");
          return [edge.source().data("name"), edge.target().data("name"), ctdash.format(weight, 3), note];
        }),
    });

    return h(
      React.Fragment,
      null,
      h(
        "div",
        { ref: box, className: "network", onPointerEnter: locate, onPointerDownCapture: locate },
        h("div", { role: "img", "aria-label": label }, cytoscape),
        h(ctdash.PictureTools, { id, label, table }),
      ),
      network.note && h("p", { id: `${id}-note`, className: "caption note" }, note || "\u00a0"),
    );
  };
}
