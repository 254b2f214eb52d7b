// Shared by all scripts. Dash loads assets in name order, and finds our components on window.ctdash.
window.ctdash = {
  h: React.createElement,

  // A value that components can follow without a pass through Dash's store.
  signal(value) {
    const listeners = new Set();
    const subscribe = (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    };
    return {
      get: () => value,
      set(next) {
        value = next;
        for (const listener of listeners) listener();
      },
      use: (pick = (whole) => whole) => React.useSyncExternalStore(subscribe, () => pick(value)),
    };
  },

  afterPaint: (work) => requestAnimationFrame(() => setTimeout(work)),

  bytes: (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0)),

  // The inverse of ctdash.figures.charts.typed.
  useArray({ dtype, bdata }) {
    const Type = { f8: Float64Array, u2: Uint16Array, u1: Uint8Array }[dtype];
    return React.useMemo(() => new Type(ctdash.bytes(bdata).buffer), [bdata]);
  },

  nearest(dts, dt) {
    let best = 0;
    while (best + 1 < dts.length && Math.abs(dts[best + 1] - dt) <= Math.abs(dts[best] - dt)) best++;
    return best;
  },

  // The position of the slider's Δt among precomputed frames.
  useFrame(packedDts) {
    const dts = ctdash.useArray(packedDts);
    return ctdash.dt.use((dt) => ctdash.nearest(dts, dt));
  },

  // The twin of model/numbers.py's format_decimals, for the numbers that change with the slider.
  format(value, decimals = 2) {
    const size = Math.abs(value);
    let text = value.toFixed(size >= 100 ? 0 : decimals);
    if (size < 10 ** -decimals) text = String(Number(value.toPrecision(decimals - 1)));
    if (size >= 1e5 || (size > 0 && size < 1e-4)) text = value.toExponential(decimals - 2);
    return text.replaceAll("-", "−");
  },

  useSize(ref) {
    const [size, setSize] = React.useState(null);
    React.useLayoutEffect(() => {
      const measure = () => {
        const { clientWidth: width, clientHeight: height } = ref.current ?? {};
        if (width && height)
          setSize((old) => (old?.width === width && old.height === height ? old : { width, height }));
      };
      const observer = new ResizeObserver(measure);
      observer.observe(ref.current);
      return () => observer.disconnect();
    }, []);
    return size;
  },
};

ctdash.dt = ctdash.signal(0);

// Each error has `at`, the Message that shows it; `text`; and `source`, the control that caused it.
ctdash.errors = ctdash.signal([]);
ctdash.clearErrors = (which) =>
  ctdash.errors.get().some(which) && ctdash.errors.set(ctdash.errors.get().filter((error) => !which(error)));
ctdash.showError = (at, text, source = "") => {
  const others = ctdash.errors
    .get()
    .filter((error) => error.at !== at || (error.lasting && error.source !== source));
  // A refused cell stays listed while the user types on in other cells.
  ctdash.errors.set([...others.slice(-4), { at, text, source, lasting: source.includes('"row"') }]);
};
