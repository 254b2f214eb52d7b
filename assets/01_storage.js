// What a tab remembers over a reload. sessionStorage is private to the tab, but holds only about 5 MB.
// Chromium keeps a log of all that was ever written there, so the user's work is encrypted, and its key is elsewhere.
{
  const { shelves } = ctdash;
  const PAUSE_BEFORE_SAVING = 1000;
  const SWEEP_EVERY = 5 * 60_000;
  const KEY_KEPT_WHILE_OPEN = 30 * 24 * 60 * 60_000;
  const ROOM = 5 * 2 ** 20;
  const SEALED = ["state", "history", "parts"];
  const NAMES = ["visitor", "cookie", "shelf", "left", ...SEALED];

  function read(name) {
    const text = sessionStorage.getItem(`ctdash.${name}`);
    return JSON.parse(text && SEALED.includes(name) ? cipher.open(text) : text);
  }
  const remove = (...names) => names.forEach((name) => void sessionStorage.removeItem(`ctdash.${name}`));
  const write = (name, value) => {
    const text = JSON.stringify(value);
    if (text.length > ROOM) return false;
    try {
      sessionStorage.setItem(`ctdash.${name}`, SEALED.includes(name) ? cipher.seal(text) : text);
      return true;
    } catch {
      return false;
    }
  };
  const randomId = () =>
    [...crypto.getRandomValues(new Uint8Array(16))]
      .map((byte) => byte.toString(16).padStart(2, "0"))
      .join("");

  // The key is in a cookie, since a browser really deletes those, and does so on time.
  const secretIn = (name) => document.cookie.match(`(?:^|; )${name}=([0-9a-f]{64})`)?.[1];
  function keepKey(milliseconds) {
    const secure = location.protocol === "https:" ? "; Secure" : "";
    // biome-ignore lint/suspicious/noDocumentCookie: a page that is closing cannot wait for cookieStore.
    document.cookie = `${cookie}=${secret}; Max-Age=${milliseconds / 1000}; SameSite=Strict${secure}`;
  }

  // Browsers bring a closed tab's sessionStorage back, also for the next person at the computer.
  const isOverdue = Date.now() - (read("left") ?? Date.now()) > ctdash.KEPT_AFTER_CLOSING;
  const earlierSecret = isOverdue ? undefined : secretIn(read("cookie"));
  if (!earlierSecret) {
    const why = isOverdue ? "This tab was closed for over an hour" : "The browser has removed this tab’s key";
    if (sessionStorage.getItem("ctdash.state"))
      ctdash.errors.set([
        { at: "page", text: `${why}, so its model and files were removed.`, lasting: true },
      ]);
    remove(...NAMES);
  }
  remove("left");
  const cookie = read("cookie") ?? `ctdash-${randomId().slice(0, 12)}`;
  const secret = earlierSecret ?? randomId() + randomId();
  const cipher = ctdash.cipher(secret);
  write("cookie", cookie);
  keepKey(KEY_KEPT_WHILE_OPEN);

  const parts = new Map(Object.entries(read("parts") ?? {}));
  const shelved = new Set();
  let shelf;
  let chores = Promise.resolve();
  let snapshot = () => null;
  let timer;
  let hasLeft = false;

  // One after another. A browser may refuse the shelf, or be full; the parts then stay off it.
  function onShelf(chore) {
    document.body.toggleAttribute("data-storing", true);
    const last = chores.then(chore).catch(() => {});
    chores = last;
    return last.then(() => chores === last && document.body.toggleAttribute("data-storing", false));
  }

  async function openShelf() {
    const earlier = read("shelf");
    const isOwn = earlier && (await shelves.claim(earlier));
    if (!isOwn) {
      const fresh = { id: randomId() };
      await shelves.claim(fresh);
      shelf = await shelves.open(fresh, secret);
      write("shelf", fresh);
    }
    if (!earlier) return;
    const source = await shelves.open(earlier, secret);
    if (isOwn) shelf = source;
    for (const key of await source.keys()) {
      parts.set(key, await source.get(key));
      if (isOwn) shelved.add(key);
    }
  }

  function usedParts({ state, history }) {
    const text = JSON.stringify(
      [state, ...history.undo, ...history.redo].map((one) => [
        one.uncertainty,
        one.reference_uncertainty,
        one.view,
      ]),
    );
    return new Map([...parts].filter(([key]) => text.includes(key)));
  }

  async function shelve() {
    const used = usedParts(snapshot());
    for (const key of shelved) {
      if (used.has(key)) continue;
      shelved.delete(key);
      await shelf.delete(key);
    }
    for (const [key, part] of used) {
      if (shelved.has(key)) continue;
      await shelf.put(key, part);
      shelved.add(key);
    }
  }

  // The state comes first, then the nearest steps of its history, then the parts that are not on the shelf.
  function save() {
    const now = snapshot();
    if (!now) return;
    keepKey(hasLeft ? ctdash.KEPT_AFTER_CLOSING : KEY_KEPT_WHILE_OPEN);
    remove(...SEALED);
    write("state", now.state);
    const { undo, redo } = now.history;
    let steps = Math.max(undo.length, redo.length);
    while (steps && !write("history", { undo: undo.slice(-steps), redo: redo.slice(-steps) })) steps >>= 1;
    const rest = [...usedParts(now)].filter(([key]) => !shelved.has(key));
    rest.sort(([, one], [, other]) => one.length - other.length);
    while (rest.length && !write("parts", Object.fromEntries(rest))) rest.pop();
  }

  const ready = shelves && onShelf(openShelf);
  ready?.then(shelves.sweep).then(() => setInterval(shelves.sweep, SWEEP_EVERY));

  ctdash.storage = {
    visitor: read("visitor") ?? randomId(),
    state: read("state"),
    history: read("history") ?? { undo: [], redo: [] },

    // A duplicated tab shares the id, and goes on under a new one when the other has had it forgotten.
    newVisitor() {
      this.visitor = randomId();
      write("visitor", this.visitor);
    },

    async part(key) {
      await ready;
      return parts.get(key);
    },

    // `now` gives the state and its history. They are written when the user pauses, never during a key press.
    keep(now, newParts) {
      snapshot = now;
      for (const [key, part] of newParts) parts.set(key, part);
      const store = () => shelves && onShelf(shelve);
      if (newParts.length) store();
      clearTimeout(timer);
      timer = setTimeout(async () => {
        await store();
        save();
      }, PAUSE_BEFORE_SAVING);
    },

    async clear() {
      snapshot = () => null;
      await onShelf(() => shelf?.destroy());
      shelf = null;
      remove(...NAMES);
      keepKey(0);
    },
  };
  write("visitor", ctdash.storage.visitor);

  document.addEventListener("visibilitychange", save);
  addEventListener("pageshow", () => {
    hasLeft = false;
    remove("left");
    if (snapshot()) keepKey(KEY_KEPT_WHILE_OPEN);
  });
  addEventListener("pagehide", () => {
    if (!snapshot()) return;
    hasLeft = true;
    write("left", Date.now());
    shelf?.stamp();
    save();
  });
}
