// The address names the page, so that reloads and the Back button work. A shared link has a model in its fragment.
{
  const named = () => new URLSearchParams(location.search).get("page") ?? "explore";

  ctdash.addressAction = () => {
    if (!location.hash.startsWith("#model=")) return { type: "show_page", value: named() };
    const fragment = location.hash.slice(1);
    // Used once: a reload must keep the edits made since.
    history.replaceState(null, "", location.pathname + location.search);
    return { type: "open_link", fragment };
  };
  ctdash.showPage = (page) => page === named() || history.pushState(null, "", `?page=${page}`);
  addEventListener("popstate", () => ctdash.dispatch(ctdash.addressAction()));
}
