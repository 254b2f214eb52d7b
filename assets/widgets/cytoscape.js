// dash-cytoscape's component, in the page's theme, with the Cytoscape instance behind it.
{
  const FIXED = {
    layout: { name: "preset", fit: false },
    autoRefreshLayout: false,
    userZoomingEnabled: false,
    userPanningEnabled: false,
    boxSelectionEnabled: false,
    autounselectify: true,
    elements: [],
    style: { position: "absolute", inset: 0 },
    setProps() {},
  };
  // Given any wheel sensitivity, even the default one, Cytoscape warns in the console at every start.
  class QuietCytoscape extends dash_cytoscape.Cytoscape {
    static defaultProps = { ...dash_cytoscape.Cytoscape.defaultProps, wheelSensitivity: undefined };
  }

  ctdash.cssColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

  // Returns the element to draw, which changes with the theme, and a function that gives the instance.
  ctdash.useCytoscape = (id, stylesheet, options) => {
    const component = React.useRef();
    const theme = ctdash.theme.use();
    const element = React.useMemo(() => {
      const themed = JSON.parse(
        JSON.stringify(stylesheet).replace(/var\((.+?)\)/g, (_, name) => ctdash.cssColour(name)),
      );
      return ctdash.h(QuietCytoscape, { ...FIXED, ...options, id, ref: component, stylesheet: themed });
    }, [theme, id]);
    return [element, () => component.current._cy];
  };
}
