// The tab's state and its one writer. Actions go to the server one at a time, so quick edits never overtake each other.
{
  const { storage, dt, errors } = ctdash;
  const MOST_UNDO_STEPS = 200;
  const UNREACHABLE = "ctdash did not answer. Check that it is still running, then try again. Your model is kept.";
  const PART_LOST = "The server no longer holds this file, and it was too large to keep in the tab. Open it again.";

  const history = (ctdash.history = ctdash.signal({ undo: [], redo: [] }));
  const answers = (ctdash.answers = ctdash.signal(0));
  const queue = [];
  let state = storage.state;
  let painted = {};
  let pending = null;
  let serial = 0;
  let tickets = 0;
  let post = null;

  if (state) dt.set(state.view.dt);
  const current = () => state && { ...state, view: { ...state.view, dt: dt.get() } };
  const showError = (at, text) => errors.set({ ...errors.get(), [at]: text });
  const modelOf = (some) => JSON.stringify([some.model, some.uncertainty]);

  // Returns a ticket: the action has been dealt with once `answers` reaches it.
  ctdash.dispatch = (action, parts = []) => {
    // Only the last of several waiting selections matters.
    if (action.type === "select" && queue.at(-1)?.action.type === "select") queue.pop();
    const ticket = ++tickets;
    queue.push({ action, parts, ticket });
    sendNext();
    return ticket;
  };

  function sendNext() {
    while (!pending && post && queue.length) {
      const job = queue.shift();
      if (job.action.type in history.get()) {
        job.travel = job.action.type;
        job.action = { type: "restore", state: history.get()[job.travel].at(-1) };
        if (!job.action.state) continue;
      }
      send(job);
    }
    if (post) answers.set(pending ? pending.ticket - 1 : tickets);
    document.body.toggleAttribute("data-busy", Boolean(pending));
  }

  function send(job) {
    pending = { ...job, started: false, serial: ++serial, state: current() };
    const { action, parts, state } = pending;
    post({ serial, visitor: storage.visitor, state, action, parts, painted });
  }

  function receive(response) {
    if (response.serial !== pending?.serial) return;
    const job = pending;
    const part = storage.parts.get(response.missing);
    if (part && !job.parts.includes(part)) return send({ ...job, parts: [...job.parts, part] });
    pending = null;
    if (response.state) accept(response, job);
    if (response.download) ctdash.download(response.download.filename, new Blob([ctdash.bytes(response.download.content)]));
    const error = response.missing ? PART_LOST : response.error;
    if (!response.state && !painted.page && state) {
      // The remembered state cannot be shown. It stays one undo away.
      history.set({ undo: [state], redo: [] });
      state = null;
      queue.unshift({ action: { type: "refresh" }, parts: [], ticket: job.ticket, keepErrors: true });
    }
    if (error || (errors.get()[response.at] && !job.keepErrors)) showError(response.at, error);
    sendNext();
  }

  function accept(response, job) {
    state = response.state;
    painted = response.painted;
    for (const [key, part] of Object.entries(response.parts)) storage.parts.set(key, job.parts[part] ?? part);
    if (state.view.dt !== job.state?.view.dt) dt.set(state.view.dt);
    // The slider moved while new frames were on their way, so they may lack its Δt.
    else if (dt.get() !== state.view.dt && response.panels.interval) queue.push({ action: { type: "refresh" }, parts: [], ticket: ++tickets });
    for (const [id, props] of Object.entries(response.panels)) dash_clientside.set_props(id, JSON.parse(props));
    if (job.state && (job.travel || modelOf(job.state) !== modelOf(state))) {
      remember(job);
      errors.set({});
    }
    storage.save(current());
  }

  function remember({ travel, state: before }) {
    const { undo, redo } = history.get();
    if (travel === "undo") history.set({ undo: undo.slice(0, -1), redo: [...redo, before] });
    else history.set({ undo: [...undo, before].slice(-MOST_UNDO_STEPS), redo: travel ? redo.slice(0, -1) : [] });
  }

  function fail() {
    pending = null;
    queue.length = 0;
    showError("page", UNREACHABLE);
    sendNext();
  }

  ctdash.Exchange = ({ response, setProps }) => {
    const loading = dash_component_api.useDashContext().useLoading();
    React.useEffect(() => {
      post = (request) => setProps({ request });
      ctdash.dispatch({ type: "refresh" });
    }, []);
    React.useLayoutEffect(() => void (response && receive(response)), [response]);
    // Dash reports a failed request only by ending its loading state without a response.
    React.useEffect(() => {
      const waitingFor = pending;
      if (loading && waitingFor) waitingFor.started = true;
      if (loading || !waitingFor?.started) return;
      const timer = setTimeout(() => pending === waitingFor && fail(), 1000);
      return () => clearTimeout(timer);
    }, [loading]);
    return null;
  };

  addEventListener("pagehide", () => state && storage.save(current()));
}
