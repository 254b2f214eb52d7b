// "Forget my data", which asks once more before it acts.
ctdash.Forget = () => {
  const { h } = ctdash;
  const [asked, setAsked] = React.useState(false);
  const button = (id, text, onClick, autoFocus) =>
    h("button", { id, key: id, type: "button", onClick, autoFocus }, text);
  if (!asked) return button("forget", "Forget my data…", () => setAsked(true));
  return h(
    "div",
    { role: "group", "aria-label": "Forget my data? This cannot be undone." },
    h("p", null, "This cannot be undone."),
    button("forget-confirm", "Yes, forget it all", ctdash.forget),
    " ",
    button("forget-cancel", "Keep it", () => setAsked(false), true),
  );
};
