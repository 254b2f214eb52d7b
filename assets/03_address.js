// The address names the page, so that links, reloads and the Back button work.
{
  const named = () => new URLSearchParams(location.search).get("page") ?? "explore";

  ctdash.addressAction = () => ({ type: "show_page", value: named() });
  ctdash.showPage = (page) => page === named() || history.pushState(null, "", `?page=${page}`);
  addEventListener("popstate", () => ctdash.dispatch(ctdash.addressAction()));
}
