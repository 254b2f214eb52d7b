// The address names the page and the lesson, so that reloads and the Back button work. A shared link has a model in its fragment.
{
  const named = () => {
    const query = new URLSearchParams(location.search);
    return { page: query.get("page") ?? "explore", lesson: query.get("lesson") ?? "" };
  };

  ctdash.addressAction = () => {
    const { page, lesson } = named();
    if (!location.hash.startsWith("#model="))
      return lesson ? { type: "show_lesson", value: lesson } : { type: "show_page", value: page };
    const fragment = location.hash.slice(1);
    // Used once: a reload must keep the edits made since.
    history.replaceState(null, "", location.pathname + location.search);
    return { type: "open_link", fragment };
  };
  ctdash.showPage = ({ page, learn }) => {
    const shown = { page, lesson: page === "learn" ? learn.lesson : "" };
    if (JSON.stringify(shown) === JSON.stringify(named())) return;
    history.pushState(null, "", `?${new URLSearchParams(shown.lesson ? shown : { page })}`);
  };
  addEventListener("popstate", () => ctdash.dispatch(ctdash.addressAction()));
}
