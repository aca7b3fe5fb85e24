// Runs in a rendered page. Elements can shadow the members of `document` by their names, so
// everything is reached through prototypes.
() => {
  const all = (selector) => [...Document.prototype.querySelectorAll.call(document, selector)];
  const [html] = all(":root");
  const [body = html] = all("body, frameset");

  // Painting turns a colour of any space and opacity into RGB.
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (color) => {
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data];
  };
  paint("white");
  paint(getComputedStyle(html).backgroundColor);
  const background = paint(getComputedStyle(body).backgroundColor);
  const foreground = paint(getComputedStyle(body).color);

  // An image that was not saved takes the size of its icon or alt text, which says nothing of it.
  const images = all("img")
    .filter((image) => image.getClientRects().length)
    .map((image) => {
      const box = image.getBoundingClientRect();
      const style = image.computedStyleMap();
      return ["width", "height"].map((side) => {
        const given = style.get(side);
        if (image.naturalWidth) return box[side];
        if (given.unit === "px") return given.value;
        return given.unit === "percent" && box[side] ? box[side] : null;
      });
    });

  return {
    width: Math.max(innerWidth, html.scrollWidth, body.scrollWidth),
    height: Math.max(innerHeight, html.scrollHeight, body.scrollHeight),
    images,
    background,
    foreground,
  };
}
