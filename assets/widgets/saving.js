// Taking things away: downloads, pictures and links.
{
  const { h } = ctdash;
  const PNG_SCALE = 3.125; // 300 dots per inch.

  async function rasterized(svg) {
    const image = Object.assign(new Image(), { src: `data:image/svg+xml;base64,${svg}` });
    await image.decode();
    const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.convertToBlob();
  }

  ctdash.save = async ({ filename, content }) => {
    const blob = filename.endsWith(".png") ? await rasterized(content) : new Blob([ctdash.bytes(content)]);
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(blob),
      download: filename,
    });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  };

  ctdash.Link = ({ id, fragment }) => {
    const [copied, setCopied] = React.useState(false);
    const input = React.useRef();
    const link = `${location.origin}${location.pathname}#${fragment}`;
    // The clipboard is closed to pages on plain http, other than loopback; the link is then left selected.
    const copy = () => {
      input.current.select();
      navigator.clipboard?.writeText(link).then(
        () => setCopied(true),
        () => {},
      );
    };
    return h(
      "div",
      { className: "link" },
      h("input", { id, ref: input, readOnly: true, value: link, "aria-label": "Link" }),
      h("button", { type: "button", className: "primary", onClick: copy }, copied ? "Copied" : "Copy"),
    );
  };
}
