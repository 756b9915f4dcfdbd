// The map of the rows. A `dot` is a position in `places`, which holds x and y from 0 to 1.
//
// A colouring has a code for each dot and a colour for each code. It has `names` for the codes or
// the `ends` of a scale, and may have `captions` to write on the map, each as x, y, code and text.

const FAINT = "#d9d9d9";
const SHADES = [FAINT, "#b3cde3", "#8c96c6", "#8856a7", "#810f7c", "#4d004b"];
const WHOLE_WIDTH = 1.08;
const REACH = 14; // In pixels, from a click to its dot.
const LEAST_DRAG = 4;

class RowMap {
  // With `onLasso`, a drag selects dots unless the button to move the map is pressed.
  constructor(places, { onPick, onLasso = null }) {
    Object.assign(this, { places, onPick, onLasso, nDots: places.length / 2 });
    Object.assign(this, { x: 0.5, y: 0.5, width: WHOLE_WIDTH, marked: null, path: null });
    this.canvas = byId("plot");
    this.show({ coloring: null, stressed: null, ringed: null });
    byId("zoom-in").onclick = () => this.zoom(0.5, this.focus());
    byId("zoom-out").onclick = () => this.zoom(2, this.focus());
    byId("zoom-reset").onclick = () => this.zoom(Infinity);
    this.canvas.onpointerdown = (event) => this.follow(event);
    this.canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    new ResizeObserver(() => this.show({})).observe(this.canvas);
  }

  // `stressed` and `ringed` have a flag for each dot. Unless stressed, a dot is faint.
  show(changes) {
    Object.assign(this, changes, { image: null });
    this.redraw();
  }

  mark(dot) {
    this.marked = dot;
    if (dot !== null && !this.isInView(this.placeOf(dot))) {
      const [x, y] = this.placeOf(dot);
      this.show({ x, y });
    }
    this.redraw();
  }

  placeOf(dot) {
    return [this.places[2 * dot], this.places[2 * dot + 1]];
  }

  isInView([x, y]) {
    return Math.max(Math.abs(x - this.x), Math.abs(y - this.y)) < this.width / 2;
  }

  focus() {
    const isSeen = this.marked !== null && this.isInView(this.placeOf(this.marked));
    return isSeen ? this.placeOf(this.marked) : [this.x, this.y];
  }

  view(ratio = 1) {
    const { clientWidth, clientHeight } = this.canvas;
    const scale = (ratio * Math.min(clientWidth, clientHeight)) / this.width;
    const left = (ratio * clientWidth) / 2 - scale * this.x;
    return { scale, left, bottom: (ratio * clientHeight) / 2 + scale * this.y };
  }

  placeAt({ offsetX, offsetY }) {
    const { scale, left, bottom } = this.view();
    return [(offsetX - left) / scale, (bottom - offsetY) / scale];
  }

  // The place (x, y) stays where it is on the screen.
  zoom(factor, [x, y] = []) {
    const width = Math.max(factor * this.width, 1e-4);
    if (width >= WHOLE_WIDTH) return this.show({ x: 0.5, y: 0.5, width: WHOLE_WIDTH });
    const kept = width / this.width;
    this.show({ x: x + kept * (this.x - x), y: y + kept * (this.y - y), width });
  }

  // In a page that scrolls, the plain wheel must go on doing that.
  turnWheel(event) {
    if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    this.zoom(event.deltaY > 0 ? 1.2 : 1 / 1.2, this.placeAt(event));
  }

  follow(start) {
    if (start.button) return;
    const { canvas } = this;
    const isLasso = this.onLasso && !start.shiftKey && byId("move").ariaPressed !== "true";
    const grabbed = this.placeAt(start);
    canvas.setPointerCapture(start.pointerId);
    canvas.onpointermove = (event) => {
      const dragged = Math.hypot(event.offsetX - start.offsetX, event.offsetY - start.offsetY);
      if (!this.path && dragged < LEAST_DRAG) return;
      const [x, y] = this.placeAt(event);
      this.path ??= [grabbed];
      if (isLasso) this.path.push([x, y]);
      else this.show({ x: this.x + grabbed[0] - x, y: this.y + grabbed[1] - y });
      this.redraw();
    };
    canvas.onpointerup = canvas.onpointercancel = ({ type }) => {
      const { path } = this;
      this.path = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      this.redraw();
      if (type === "pointerup" && !path) this.pick(grabbed);
      else if (type === "pointerup" && isLasso) this.onLasso(this.dotsInside(path));
    };
  }

  pick([x, y]) {
    let [nearest, least] = [null, (REACH / this.view().scale) ** 2];
    for (let dot = 0; dot < this.nDots; dot++) {
      const gap = (this.places[2 * dot] - x) ** 2 + (this.places[2 * dot + 1] - y) ** 2;
      if (gap < least) [nearest, least] = [dot, gap];
    }
    if (nearest !== null) this.onPick(nearest);
  }

  // Filling the path once is quicker than testing each dot against it.
  dotsInside(path) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [pen, view] = [new OffscreenCanvas(width, height).getContext("2d"), this.view()];
    pen.fill(outlineOf(path, view));
    const { data } = pen.getImageData(0, 0, width, height);
    const dots = [];
    for (let dot = 0; dot < this.nDots; dot++) {
      const [x, y] = pixelsOf(this.placeOf(dot), view).map(Math.floor);
      if (x >= 0 && x < width && data[4 * (y * width + x) + 3] > 127) dots.push(dot);
    }
    return dots;
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.coloring && this.canvas.clientWidth) this.draw();
    });
  }

  draw() {
    const [ratio, pen] = [devicePixelRatio, this.canvas.getContext("2d")];
    this.image ??= this.pictureOfDots(ratio);
    Object.assign(this.canvas, { width: this.image.width, height: this.image.height });
    pen.putImageData(this.image, 0, 0);
    pen.scale(ratio, ratio);
    const view = this.view();
    Object.assign(pen, { font: "bold 13px sans-serif", textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { textBaseline: "bottom", strokeStyle: "white", lineWidth: 4 });
    for (const [x, y, , text] of this.coloring.captions ?? []) {
      pen.strokeText(text, ...pixelsOf([x, y], view));
      pen.fillText(text, ...pixelsOf([x, y], view));
    }
    Object.assign(pen, { strokeStyle: "black", lineWidth: 2 });
    if (this.path) pen.stroke(outlineOf(this.path, view));
    if (this.marked === null) return;
    pen.translate(...pixelsOf(this.placeOf(this.marked), view));
    pen.stroke(new Path2D("M-13 0a13 13 0 1 0 26 0a13 13 0 1 0-26 0h8M13 0h-8M0-13v8M0 13v-8"));
  }

  pictureOfDots(ratio) {
    const { canvas, places, stressed, ringed } = this;
    const sides = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.ceil(ratio * side));
    const image = new ImageData(...sides);
    image.data.fill(255);
    const size = Math.min(Math.max(110 / Math.sqrt(this.nDots * this.width), 0.8), 4.5);
    const [view, disc] = [this.view(ratio), stampOf(ratio * size)];
    const { codes, colors } = this.coloring;
    const [faint, black] = [channelsOf(FAINT), [0, 0, 0]];
    const strong = colors.map((color) => (color === FAINT ? null : channelsOf(color)));
    const strongOf = (dot) => (stressed && !stressed[dot] ? null : strong[codes[dot]]);
    const chosen = channelsOf("#8a8a8a");
    const faintOf = (dot) => (strongOf(dot) ? null : stressed?.[dot] ? chosen : faint);
    drawDots(image, places, view, disc, faintOf);
    drawDots(image, places, view, disc, strongOf);
    const ring = stampOf(ratio * (Math.max(size, 2) + 1.6), ratio * (Math.max(size, 2) + 0.4));
    if (ringed) drawDots(image, places, view, ring, (dot) => ringed[dot] && black);
    return image;
  }
}

function pixelsOf([x, y], { scale, left, bottom }) {
  return [left + scale * x, bottom - scale * y];
}

function outlineOf(path, view) {
  const outline = new Path2D();
  for (const place of path) outline.lineTo(...pixelsOf(place, view));
  outline.closePath();
  return outline;
}

// `pressed` is a code or null. A colouring with `numbers` shows each beside its name.
function showLegend({ names, numbers, ends, codes, colors }, pressed, onPress) {
  if (!names) {
    const steps = colors.map((color, at) => `${color} 0 ${(100 * (at + 1)) / colors.length}%`);
    const style = `background:linear-gradient(90deg,${steps})`;
    return refill(byId("legend"), [
      ends[0],
      element("span", { className: "scale", style }),
      ends[1],
    ]);
  }
  const counts = names.map(() => 0);
  for (const code of codes) counts[code]++;
  const entry = (code) =>
    toggle(
      code === pressed,
      () => onPress(code === pressed ? null : code),
      swatch(colors[code], names[code], numbers?.[code]),
      `${names[code]} `,
      element("small", {}, `(${thousands(counts[code])})`),
    );
  const shown = [...names.keys()].filter((code) => counts[code]);
  if (numbers) shown.sort((one, other) => numbers[one] - numbers[other]);
  refill(byId("legend"), shown.map(entry));
}
