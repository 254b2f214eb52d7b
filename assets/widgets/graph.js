// A large network in Cytoscape, with zoom, search, a neighbourhood focus, and a slider that removes nodes.
{
  const { h } = ctdash;

  function elements({ nodes, links, reach }) {
    return [
      ...nodes.map(({ position: [x, y], ...data }, k) => ({
        data: { ...data, id: `n${k}` },
        position: { x: reach[0] * x, y: reach[1] * y },
      })),
      ...links.map(([source, target, look], k) => ({
        data: { id: `e${k}`, source: `n${source}`, target: `n${target}`, look },
      })),
    ];
  }

  const fit = (cy, shown) => {
    cy.resize().fit(shown, 24);
    if (cy.zoom() > 1.5) cy.zoom(1.5).center(shown);
  };

  // `removal` holds the nodes in their order of removal, and a sentence for each number removed.
  ctdash.Graph = ({ id, graph, label, stylesheet, removal }) => {
    const box = React.useRef();
    const size = ctdash.useSize(box);
    const [cytoscape, cy] = ctdash.useCytoscape(id, stylesheet, {
      userZoomingEnabled: true,
      userPanningEnabled: true,
    });
    const [search, setSearch] = React.useState("");
    const [removed, setRemoved] = React.useState(0);
    const content = React.useMemo(() => JSON.stringify(graph), [graph]);
    const found = graph.nodes.findIndex(({ name }) => name.toLowerCase() === search.trim().toLowerCase());
    const gone = Math.min(removed, removal?.order.length ?? 0);

    React.useLayoutEffect(() => {
      cy().batch(() => {
        cy().elements().remove();
        cy().add(elements(graph));
      });
      const onTap = ({ target }) => setSearch(target.isNode?.() ? target.data("name") : "");
      const listening = cy().on("tap", onTap);
      return () => void listening.off("tap", onTap);
    }, [content]);
    React.useLayoutEffect(() => {
      const near = found < 0 ? cy().elements() : cy().getElementById(`n${found}`).closedNeighborhood();
      cy().batch(() => cy().elements().removeClass("far near").difference(near).addClass("far"));
      if (found >= 0) near.addClass("near");
      if (size) fit(cy(), near);
    }, [content, found, size]);
    React.useLayoutEffect(() => {
      const out = new Set(removal?.order.slice(0, gone).map((k) => `n${k}`));
      cy().batch(() =>
        cy()
          .nodes()
          .forEach(
            (node) =>
              void node.union(node.connectedEdges()).forEach((each) => {
                each.toggleClass(
                  "removed",
                  each.isNode()
                    ? out.has(each.id())
                    : out.has(each.data("source")) || out.has(each.data("target")),
                );
              }),
          ),
      );
    }, [content, gone, removal]);

    const table = () => ({
      head: ["From", "To", "Direction"],
      rows: graph.links.map(([source, target, look]) => [
        graph.nodes[source].name,
        graph.nodes[target].name,
        look,
      ]),
    });
    const showAll = () => {
      setSearch("");
      fit(cy(), cy().elements());
    };
    const locate = () => void cy().resize();
    return h(
      React.Fragment,
      null,
      h(
        "div",
        { className: "tools" },
        h("input", {
          id: `${id}-search`,
          type: "search",
          autoComplete: "off",
          list: `${id}-names`,
          placeholder: "Find a variable",
          "aria-label": "Find a variable",
          value: search,
          onChange: (event) => setSearch(event.target.value),
        }),
        h(
          "datalist",
          { id: `${id}-names` },
          graph.nodes.map(({ name }) => h("option", { key: name, value: name })),
        ),
        h("button", { type: "button", onClick: showAll }, "Show all"),
        removal &&
          h("input", {
            id: `${id}-removed`,
            type: "range",
            "aria-label": "Nodes removed",
            min: 0,
            max: removal.order.length,
            value: gone,
            onChange: (event) => setRemoved(Number(event.target.value)),
          }),
      ),
      removal && h("p", { id: `${id}-state`, role: "status" }, removal.sentences[gone]),
      h(
        "div",
        { ref: box, className: "network graph", onPointerEnter: locate, onPointerDownCapture: locate },
        h("div", { role: "img", "aria-label": label }, cytoscape),
        h(ctdash.PictureTools, { id, label, table }),
      ),
    );
  };
}
