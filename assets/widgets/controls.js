// Plain form controls. Each sends its action with what the user entered as `value`.
{
  const { h, dispatch } = ctdash;

  ctdash.Button = ({ id, label, action, className, title, disabled }) =>
    h("button", { id, className, title, disabled, type: "button", onClick: () => dispatch(action) }, label);

  // Backwards, so that a number too long for its field shows its start.
  const selectAll = (input) => {
    input.setSelectionRange(0, input.value.length, "backward");
    input.scrollLeft = 0;
  };

  // The draft belongs to the user: an answer that arrives while they type never overwrites it.
  ctdash.Field = ({ id, label, value, action, className, placeholder, onKeyDown, inputRef, ...events }) => {
    const [draft, setDraft] = React.useState(null);
    const [sent, setSent] = React.useState(null);
    const answered = ctdash.answers.use((count) => sent !== null && count >= sent.answer);
    React.useLayoutEffect(() => void (answered && setSent(null)), [answered]);
    // Selected again once the value is in, so that typing replaces it, as in a spreadsheet.
    const own = React.useRef();
    const ref = inputRef ?? own;
    React.useLayoutEffect(
      () => void (draft === null && ref.current === document.activeElement && selectAll(ref.current)),
      [value, sent, draft],
    );
    let done = false;
    const commit = () => {
      if (draft === null || done) return;
      done = true; // Enter can cause a blur before the next render.
      setDraft(null);
      if (draft === value && sent === null) return;
      setSent({ text: draft, answer: dispatch({ ...action, value: draft }) });
    };
    return h("input", {
      id,
      className,
      placeholder,
      ref,
      title: className?.includes("name") ? value : undefined,
      "aria-label": label,
      "data-dirty": draft === null ? undefined : "",
      value: draft ?? sent?.text ?? value,
      autoComplete: "off",
      spellCheck: false,
      onChange: (event) => setDraft(event.target.value),
      onFocus(event) {
        selectAll(event.target);
        events.onFocus?.();
      },
      onBlur: commit,
      onPaste: events.onPaste,
      onKeyDown(event) {
        if (event.key === "Enter") commit();
        if (event.key === "Escape" && draft !== null) {
          event.preventDefault();
          return setDraft(null);
        }
        onKeyDown?.(event);
      },
    });
  };

  // Many lines, numbered as messages count them. A button of the form `${id}-form` sends them.
  ctdash.TextBox = ({ id, label, value, fault, action }) => {
    const [text, setText] = React.useState(value);
    const numbers = React.useRef();
    React.useEffect(() => setText(value), [value]);
    const onSubmit = (event) => {
      event.preventDefault();
      dispatch({ ...action, value: text });
    };
    // Wide enough for the cells to line up.
    const tabSize =
      (text.match(/[^\t\n]*\t/g) ?? []).reduce((most, cell) => Math.max(most, cell.length), 6) + 1;
    const lines = text.split("\n").map((_, k) => k + 1);
    return h(
      "form",
      { id: `${id}-form`, className: "stack", onSubmit },
      h("label", { htmlFor: id }, label),
      h(
        "div",
        { className: "text-box" },
        h("pre", { ref: numbers, "aria-hidden": true }, lines.join("\n")),
        h("textarea", {
          id,
          value: text,
          wrap: "off",
          autoComplete: "off",
          style: { tabSize },
          spellCheck: false,
          "aria-invalid": Boolean(fault),
          onChange: (event) => setText(event.target.value),
          onScroll: (event) => numbers.current.scrollTo(0, event.target.scrollTop),
        }),
      ),
      fault && h("div", { id: `${id}-error`, className: "error", role: "alert" }, h("p", null, fault)),
    );
  };

  // In a closed menu these keys choose at once, which would run a command that the user has not seen.
  const openInstead = (event) => {
    const chooses = /^(Arrow.+|Page.+|Home|End|\S)$/.test(event.key);
    if (!chooses || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.target.showPicker?.();
  };

  // Without a value it is a list of commands, which shows its label.
  ctdash.Menu = ({ id, label, options, value, action }) =>
    h(
      "select",
      {
        id,
        "aria-label": label,
        autoComplete: "off", // Else the browser writes the choice to its session file.
        title: options.find(([key]) => String(key) === String(value))?.[1],
        className: value === null ? "commands" : undefined,
        value: String(value ?? ""),
        onKeyDown: value === null ? openInstead : undefined,
        onChange: (event) =>
          dispatch({ ...action, value: options[event.target.selectedIndex - (value === null)][0] }),
      },
      value === null && h("option", { value: "", hidden: true }, label),
      options.map(([key, text]) => h("option", { key: JSON.stringify(key), value: key }, text)),
    );

  ctdash.Switch = ({ id, label, options, value, action, className = "switch" }) =>
    h(
      "div",
      { id, role: "group", "aria-label": label, className },
      options.map(([key, text]) =>
        h(
          "button",
          {
            key,
            type: "button",
            "aria-pressed": key === value,
            onClick: () => dispatch({ ...action, value: key }),
          },
          text,
        ),
      ),
    );

  ctdash.Check = ({ id, label, value, action, showLabel }) =>
    h(
      "label",
      { className: "check" },
      h("input", {
        id,
        type: "checkbox",
        "aria-label": label,
        checked: value,
        onChange: () => dispatch({ ...action, value: !value }),
      }),
      showLabel && label,
    );

  // Many checkboxes, with a search field once they need one.
  ctdash.Checks = ({ id, label, checks }) => {
    const [search, setSearch] = React.useState("");
    const many = checks.length > 12;
    const shown = checks.filter(
      ({ props }) => !many || props.label.toLowerCase().includes(search.toLowerCase()),
    );
    return h(
      "div",
      { id, className: "stack", role: "group", "aria-label": label },
      many &&
        h("input", {
          type: "search",
          autoComplete: "off",
          placeholder: "Search",
          "aria-label": `Search: ${label}`,
          value: search,
          onChange: (event) => setSearch(event.target.value),
        }),
      h(
        "div",
        { className: "checks" },
        shown.map(({ props }) => h(ctdash.Check, { key: props.label, ...props })),
      ),
    );
  };

  ctdash.Legend = ({ id, entries, selected, onSelect }) =>
    h(
      "div",
      { id, className: "legend" },
      entries.map(([name, colour, title], k) => {
        const on = selected.length === 1 && selected[0] === k;
        const press = onSelect && {
          type: "button",
          "aria-pressed": on,
          onClick: () => dispatch({ ...onSelect, value: on ? [] : [k] }),
        };
        return h(
          onSelect ? "button" : "span",
          { key: k, className: "chip", title, style: { "--colour": colour }, ...press },
          name,
        );
      }),
    );

  ctdash.Message = ({ at }) => {
    // A dialog covers the page, so it shows the page's errors too.
    const mine = (error) => error.at === at || (at === "dialog" && error.at === "page");
    const texts = ctdash.errors
      .use()
      .filter(mine)
      .map(({ text }, k) => h("p", { key: k }, ctdash.keepingUnits(text)));
    const dismiss = () => ctdash.clearErrors(mine);
    if (!texts.length) return null;
    return h(
      "div",
      { id: `${at}-error`, className: "error", role: "alert" },
      h("div", null, texts),
      h("button", { type: "button", className: "quiet", "aria-label": "Dismiss", onClick: dismiss }, "×"),
    );
  };

  ctdash.Dialog = ({ label, onClose, className, children }) => {
    const ref = React.useRef();
    React.useLayoutEffect(() => {
      const [dialog, opener] = [ref.current, document.activeElement];
      dialog.showModal();
      return () => {
        dialog.close();
        opener?.focus();
      };
    }, []);
    const onCancel = (event) => {
      if (event.target !== ref.current) return;
      event.preventDefault();
      if (typeof onClose === "function") onClose();
      else dispatch(onClose);
    };
    return h("dialog", { ref, className, "aria-label": label, onCancel }, children);
  };
}

// Where the results stand below their form, they would appear out of sight.
ctdash.Reveal = ({ when }) => {
  const place = React.useRef();
  React.useEffect(() => {
    const { parentElement: results } = place.current;
    if (when && results.getBoundingClientRect().top > innerHeight / 2) results.scrollIntoView();
  }, [when]);
  return ctdash.h("span", { ref: place, hidden: true });
};
