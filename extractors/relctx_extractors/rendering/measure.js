// Runs in a rendered page. Elements can shadow the members of `document` by their names, so
// everything is reached through prototypes.
async (lazyImages) => {
  const all = (selector) => [...Document.prototype.querySelectorAll.call(document, selector)];
  const [html] = all(":root");
  const [body = html] = all("body, frameset");

  // Do the work of the page's scripts for lazy loading, and count each pair of twins once.
  const plans = new Map(Object.entries(lazyImages));
  const waiting = new Set();
  for (const image of all("img")) {
    const plan = plans.get(image.getAttribute("src") ?? "")?.shift();
    if (plan?.isDuplicate) {
      image.remove();
    } else if (plan?.isWaiting) {
      waiting.add(image);
    } else if (plan?.srcset) {
      image.closest("picture")?.querySelectorAll("source").forEach((source) => source.remove());
      image.removeAttribute("src");
      image.loading = "eager";
      image.srcset = plan.srcset;
      await image.decode().catch(() => {});
    }
  }

  // The colour behind the page depends on its colour scheme.
  const probe = Document.prototype.createElement.call(document, "style");
  probe.style.cssText = "color-scheme: inherit !important; color: Canvas !important";
  html.append(probe);
  const behindPage = getComputedStyle(probe).color;
  probe.remove();

  // Painting turns a colour of any space and opacity into RGB.
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (color) => {
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data];
  };
  paint(behindPage);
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
        if (image.naturalWidth && !waiting.has(image)) return box[side];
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
