// Where a tab keeps its parts, which are too large for sessionStorage: in an IndexedDB database of its own.
// A database outlives its tab, so the parts are encrypted with the tab's secret.
{
  const PREFIX = "ctdash.shelf.";
  const WAIT_FOR_RELOAD = 2000;
  ctdash.KEPT_AFTER_CLOSING = 60 * 60_000;

  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = request.oncomplete = () => resolve(request.result);
      request.onerror = request.onabort = () => reject(request.error);
    });
  const remove = async (name) => {
    await done(indexedDB.deleteDatabase(name));
    localStorage.removeItem(name);
  };

  async function open({ id }, secret) {
    const name = PREFIX + id;
    const raw = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(secret));
    const key = await crypto.subtle.importKey("raw", raw, "AES-GCM", false, ["encrypt", "decrypt"]);
    localStorage.setItem(name, Date.now());
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.result.createObjectStore("parts");
    const database = await done(request);
    database.onversionchange = () => database.close();
    const parts = (mode) => database.transaction("parts", mode).objectStore("parts");
    return {
      keys: () => done(parts().getAllKeys()),
      async get(partKey) {
        const { iv, content } = await done(parts().get(partKey));
        return new TextDecoder().decode(await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, content));
      },
      async put(partKey, text) {
        const iv = crypto.getRandomValues(new Uint8Array(12));
        const content = await crypto.subtle.encrypt(
          { name: "AES-GCM", iv },
          key,
          new TextEncoder().encode(text),
        );
        await done(parts("readwrite").put({ iv, content }, partKey).transaction);
      },
      delete: (partKey) => done(parts("readwrite").delete(partKey).transaction),
      stamp: () => localStorage.setItem(name, Date.now()),
      destroy: () => remove(name),
    };
  }

  // A tab holds its shelf's lock for as long as it is open. False if another does, as after duplicating a tab.
  const claim = ({ id }) =>
    new Promise((resolve) =>
      navigator.locks
        .request(PREFIX + id, { signal: AbortSignal.timeout(WAIT_FOR_RELOAD) }, () => {
          resolve(true);
          return new Promise(() => {});
        })
        .catch(() => resolve(false)),
    );

  // Removes the shelves of tabs that were closed. localStorage says when each was last known to be in use.
  async function sweep() {
    const held = (await navigator.locks.query()).held.map(({ name }) => name);
    for (const name of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
      if (held.includes(name)) localStorage.setItem(name, Date.now());
      else if (Date.now() - localStorage.getItem(name) > ctdash.KEPT_AFTER_CLOSING) await remove(name);
    }
  }

  // Browsers give neither encryption nor locks to pages on plain http, other than loopback.
  if (isSecureContext) ctdash.shelves = { open, claim, sweep };
}
