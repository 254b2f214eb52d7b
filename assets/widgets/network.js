// A Cytoscape network that shows the frame at the slider's Δt.
{
  const { h, dispatch } = ctdash;
  const LOOP_ROOM = 46;

  const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const tint = (colour, base) => `rgb(${channels(colour).map((value, k) => Math.round(0.16 * value + 0.84 * channels(base)[k]))})`;

  // Positions run from -1 to 1 across the room that nodes and their loops leave.
  function canvas({ node: full, loops, nodes }, { width, height }) {
    const shrink = nodes.length > 4 ? Math.max(0.75, Math.min(1, width / 420)) : 1;
    const node = { ...full, width: full.width * shrink, height: full.height * shrink, font: full.font * Math.sqrt(shrink) };
    const room = loops ? LOOP_ROOM : 4;
    const reach = [Math.min(width / 2 - node.width / 2 - room, 0.62 * height), height / 2 - node.height / 2 - room];
    const within = (value) => Math.max(-1.15, Math.min(1.15, value));
    return {
      node,
      centre: { x: width / 2, y: height / 2 },
      toPixels: ([x, y]) => ({ x: width / 2 + x * reach[0], y: height / 2 + y * reach[1] }),
      fromPixels: ({ x, y }) => [within((x - width / 2) / reach[0]), within((y - height / 2) / reach[1])],
    };
  }

  function nodeData({ nodes, selection }, { node }, base) {
    return nodes.map(({ name, label, colour }, k) => (
      { id: `n${k}`, variable: k, name, label, colour, fill: tint(colour, base), selected: selection.includes(k), ...node }
    ));
  }

  // Arrows between near nodes bow towards the centre, so that none runs behind a third node.
  function bow(from, to, centre) {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const length = Math.hypot(dx, dy) || 1;
    const inwards = (dx * (centre.y - from.y) - dy * (centre.x - from.x)) / length;
    return 12 + 0.75 * inwards;
  }

  function edgeData(network, { cells, values, doubtful }, frame, place) {
    const { node } = place;
    const { nodes, selection, scale, widest, numbers, marked, lit, undirected = false } = network;
    const edges = [];
    for (let k = frame.start; k < frame.end; k++) {
      const weight = values[k];
      if (weight === 0) continue;
      const [outcome, cause] = [Math.floor(cells[k] / nodes.length), cells[k] % nodes.length];
      const selected = selection[0] === cause && selection[1] === outcome;
      const width = 1 + ((widest - 1) * Math.abs(weight)) / scale;
      const [from, to] = [cause, outcome].map((variable) => place.toPixels(nodes[variable].position));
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
        bow: nodes.length > 6 && cause !== outcome ? bow(from, to, place.centre) : 0,
        offset: Math.max(14, 0.27 * (Math.hypot(to.x - from.x, to.y - from.y) - 60)),
        direction: nodes[cause].position[1] > 0.01 ? "180deg" : "0deg",
        reach: 0.5 * node.height + 19,
        lift: (nodes[cause].position[1] > 0.01 ? 1 : -1) * (7 + width / 2),
        marked: marked.includes(cells[k]),
        doubtful: doubtful[k] === 1,
        halo: width / 2 + 3,
        faded: lit ? cause !== outcome && !lit.includes(cells[k]) : selection.length > 0 && !selected && !(selection.length === 1 && selection[0] === cause),
      });
    }
    return edges;
  }

  // Changing elements in place is several times quicker than passing them through React.
  function update(cy, selector, wanted) {
    const ids = new Set(wanted.map((data) => data.id));
    cy.elements(selector).filter((element) => !ids.has(element.id())).remove();
    for (const data of wanted) {
      const element = cy.getElementById(data.id);
      if (element.empty()) cy.add({ data });
      else if (Object.keys(data).some((key) => element.data(key) !== data[key])) element.data(data);
    }
  }

  function listen(cy, { onSelect, onMove }, place) {
    const selects = (data) => (data.source ? [data.cause, data.outcome] : [data.variable]);
    const handlers = {
      tap: ({ target }) => onSelect && dispatch({ ...onSelect, value: target === cy ? [] : selects(target.data()) }),
      dragfree: ({ target }) => onMove && dispatch({ ...onMove, variable: target.data("variable"), position: place.fromPixels(target.position()) }),
      mouseover: ({ target }) => target !== cy && point(target.data("name"), "pointer"),
      mouseout: () => point("", ""),
    };
    const point = (title, cursor) => (Object.assign(cy.container(), { title }).style.cursor = cursor);
    Object.entries(handlers).forEach(([type, handler]) => cy.on(type, handler));
    return () => Object.entries(handlers).forEach(([type, handler]) => cy.off(type, handler));
  }

  ctdash.Network = ({ id, network, label, stylesheet, onSelect, onMove }) => {
    const box = React.useRef();
    const size = ctdash.useSize(box);
    const [cytoscape, instance] = ctdash.useCytoscape(id, stylesheet);
    const [dts, cells, values, doubtful] = [network.dts, network.cells, network.values, network.doubtful].map(ctdash.useArray);
    const perFrame = cells.length / dts.length;
    const start = ctdash.useFrame(network.dts) * perFrame;

    // Cytoscape remembers where its box is on the page, and the box may have moved since.
    const locate = () => void instance().resize();
    React.useLayoutEffect(() => void (size && locate()), [size]);
    React.useLayoutEffect(() => {
      if (!size) return;
      const cy = instance();
      const place = canvas(network, size);
      cy.batch(() => {
        update(cy, "node", nodeData(network, place, ctdash.cssColour("--card")));
        cy.nodes(":free").positions((node) => place.toPixels(network.nodes[node.data("variable")].position));
      });
      return listen(cy, { onSelect, onMove }, place);
    }, [network, size, cytoscape]);
    React.useLayoutEffect(() => {
      if (!size) return;
      const cy = instance();
      const frame = { start, end: start + perFrame };
      cy.batch(() => update(cy, "edge", edgeData(network, { cells, values, doubtful }, frame, canvas(network, size))));
    }, [network, size, start]);

    const table = () => ({
      head: [...(network.undirected ? ["Between", "And"] : ["From", "To"]), "Value", "Note"],
      rows: instance().edges().map((edge) => {
        const { weight, marked, doubtful } = edge.data();
        const note = [marked && "marked", doubtful && "could be zero"].filter(Boolean).join(", ");
        return [edge.source().data("name"), edge.target().data("name"), ctdash.format(weight, 3), note];
      }),
    });

    return h(
      React.Fragment,
      null,
      h("div", { ref: box, className: "network", onPointerEnter: locate, onPointerDownCapture: locate },
        h("div", { role: "img", "aria-label": label }, cytoscape),
        h(ctdash.PictureTools, { id, label, table })),
      network.note && h("p", { id: `${id}-note`, className: "caption note" }, network.note),
    );
  };
}
