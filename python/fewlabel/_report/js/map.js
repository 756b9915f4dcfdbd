// The map, drawn by BokehJS. It is given numbers and colours, and none of the user's text.

const FAINT = "#d9d9d9";
const SHADES = ["#d9d9d9", "#b3cde3", "#8c96c6", "#8856a7", "#810f7c", "#4d004b"];
const SURENESS = ["#b2182b", "#e66a3c", "#f6b26b", "#a6cee3", "#4393c3", "#08519c"];
const REACH = 14; // In pixels, from a click to its dot.

// Each way to colour the dots gives their codes, a colour for each code, and names or a scale.
function colorings(data, errorStep) {
  const named = (names, codes) => ({
    names,
    codes,
    colors: names.map((_, at) => classColor(data, at)),
  });
  const flagged = (names, codes) => ({ names, codes, colors: [FAINT, ...data.colors] });
  const scaled = (colors, ends, values, most) => {
    const last = colors.length - 1;
    const codes = Float32Array.from(values, (value) =>
      Math.min(Math.floor((value / most) * colors.length), last),
    );
    return { colors, ends, codes };
  };
  const nGroups = data.groups.reduce((most, group) => Math.max(most, group + 1), 0);
  const groupNames = Array.from({ length: nGroups }, (_, at) => `Group ${at + 1}`);
  const nDots = data.rows.length;
  return [
    ["Label", () => ({ ...named(data.classes, firstOfEach(data, "likeliest")), isNumbered: true })],
    ["Confidence", () => scaled(SURENESS, ["0%", "100%"], firstOfEach(data, "chances"), 1000)],
    [
      "Accepted",
      () =>
        flagged(
          ["Not accepted", "Accepted"],
          data.steps.map((step) => step <= errorStep()),
        ),
    ],
    data.batch && ["Batch", () => named(data.batch.names, data.batch.codes)],
    nGroups && [
      "Groups with no label",
      () =>
        flagged(
          ["In none", ...groupNames],
          data.groups.map((group) => group + 1),
        ),
    ],
    ...data.markers.map((name, at) => [
      `Marker: ${name}`,
      () => scaled(SHADES, ["low", "high"], data.shades.subarray(at * nDots, (at + 1) * nDots), 63),
    ]),
  ].filter(Boolean);
}

class RowMap {
  constructor(data, work, errorStep) {
    Object.assign(this, { data, work, ways: colorings(data, errorStep), isolated: null });
    this.x = Float32Array.from(data.rows, (_, dot) => data.places[2 * dot] / 1e4);
    this.y = Float32Array.from(data.rows, (_, dot) => data.places[2 * dot + 1] / 1e4);
    byId("coloring").append(...this.ways.map(([name]) => element("option", {}, name)));
    byId("coloring").onchange = () => this.recolor(null);
    byId("zoom-in").onclick = () => this.zoom(0.5);
    byId("zoom-out").onclick = () => this.zoom(2);
    byId("zoom-reset").onclick = () => this.look(0.5, 0.5, 1.08);
    work.addEventListener("change", () => this.ringLabelled());
  }

  async draw(onPick) {
    const range = () => new Bokeh.Range1d({ start: -0.04, end: 1.04 });
    const plot = (this.plot = Bokeh.Plotting.figure({
      x_range: range(),
      y_range: range(),
      x_axis_type: null,
      y_axis_type: null,
      sizing_mode: "stretch_both",
      min_border: 0,
      outline_line_color: null,
      toolbar_location: null,
      context_menu: null,
      // On a touch screen, a drag must scroll the page.
      tools: IS_TOUCHED ? [] : ["pan"],
    }));
    const layer = (glyph, columns, style) => {
      const source = new Bokeh.ColumnDataSource({ data: { x: [], y: [], ...columns } });
      plot[glyph]({ x: { field: "x" }, y: { field: "y" }, source, ...style });
      return source;
    };
    const size = Math.min(Math.max(200 / Math.sqrt(this.x.length), 2), 9);
    this.mapper = new Bokeh.LinearColorMapper({ palette: [FAINT], low: -0.5, high: 0.5 });
    const fill_color = { field: "code", transform: this.mapper };
    this.dots = layer("scatter", { code: [] }, { size, fill_color, line_color: null });
    // What is on the overlay can change without all the dots being drawn again.
    const ring = { fill_color: null, line_color: "black", level: "overlay" };
    this.rings = layer("scatter", {}, { ...ring, size: Math.max(size, 4) + 3, line_width: 1.3 });
    const plate = {
      background_fill_color: "white",
      background_fill_alpha: 0.8,
      padding: 2,
      level: "overlay",
    };
    const font = {
      text_align: "center",
      text_baseline: "middle",
      text_color: "black",
      text_font_size: "13px",
    };
    this.numbers = layer(
      "text",
      { text: [] },
      { text: { field: "text" }, text_font_style: "bold", ...plate, ...font },
    );
    this.cursor = layer(
      "scatter",
      {},
      { ...ring, marker: "circle_cross", size: 26, line_width: 2 },
    );
    this.recolor(null);
    this.ringLabelled();
    const pick = ({ x, y }) => {
      const dot = this.dotNear(x, y);
      if (dot >= 0) onPick(this.data.rows[dot]);
    };
    for (const name of ["tap", "doubletap"]) plot.on_event(name, pick);
    const view = await Bokeh.Plotting.show(plot, byId("plot"));
    await view.ready;
  }

  dotNear(x, y) {
    let [nearest, least] = [-1, ((REACH * this.width()) / byId("plot").clientWidth) ** 2];
    for (let dot = 0; dot < this.x.length; dot++) {
      const gap = (this.x[dot] - x) ** 2 + (this.y[dot] - y) ** 2;
      if (gap < least) [nearest, least] = [dot, gap];
    }
    return nearest;
  }

  width() {
    return this.plot.x_range.end - this.plot.x_range.start;
  }

  look(x, y, width) {
    this.plot.x_range.setv({ start: x - width / 2, end: x + width / 2 });
    this.plot.y_range.setv({ start: y - width / 2, end: y + width / 2 });
  }

  // Zooms towards the marked row if that is in view.
  zoom(factor) {
    const middle = [this.plot.x_range, this.plot.y_range].map(
      ({ start, end }) => (start + end) / 2,
    );
    const marked = [this.cursor.data.x[0], this.cursor.data.y[0]];
    const isSeen = marked.every((at, axis) => Math.abs(at - middle[axis]) < this.width() / 2);
    const width = factor * this.width();
    this.look(...(width >= 1 ? [0.5, 0.5] : isSeen ? marked : middle), Math.min(width, 1.08));
  }

  placesOf(rows) {
    const dots = rows.map((row) => this.data.dotOf[row]).filter((dot) => dot >= 0);
    return { x: dots.map((dot) => this.x[dot]), y: dots.map((dot) => this.y[dot]) };
  }

  mark(row) {
    this.cursor.data = this.placesOf(row === null ? [] : [row]);
    const [[x], [y]] = [this.cursor.data.x, this.cursor.data.y];
    const isOutside = (at, { start, end }) => at < start || at > end;
    if (isOutside(x, this.plot.x_range) || isOutside(y, this.plot.y_range))
      this.look(x, y, this.width());
  }

  ringLabelled() {
    const { data, work } = this;
    const isLabelled = (row, dot) =>
      work.latest.has(row) ? work.names(row).length : !data.isBlank[dot];
    this.rings.data = this.placesOf([...data.rows.filter(isLabelled)]);
  }

  // `isolated` is the one code that keeps its colour, or null for all.
  recolor(isolated = this.isolated) {
    this.isolated = isolated;
    const way = this.ways[byId("coloring").selectedIndex][1]();
    const palette = way.colors.map((color, code) =>
      isolated === null || code === isolated ? color : FAINT,
    );
    this.mapper.setv({ palette, high: palette.length - 0.5 });
    this.dots.data = { x: this.x, y: this.y, code: Float32Array.from(way.codes) };
    const centres = this.data.centres.filter(
      ([, , code]) => way.isNumbered && (isolated ?? code) === code,
    );
    const [x, y, codes] = [0, 1, 2].map((at) => centres.map((centre) => centre[at]));
    this.numbers.data = { x, y, text: codes.map((code) => String(this.data.numbers[code])) };
    refill(byId("legend"), way.names ? this.namedLegend(way) : this.scaleLegend(way));
  }

  namedLegend({ names, codes, colors, isNumbered }) {
    const counts = names.map(() => 0);
    for (const code of codes) counts[code]++;
    return names.map((name, code) =>
      toggle(
        code === this.isolated,
        () => this.recolor(code === this.isolated ? null : code),
        isNumbered
          ? classSwatch(this.data, name, code, this.data.numbers[code])
          : swatch(colors[code]),
        `${name} `,
        element("small", {}, `(${thousands(counts[code])})`),
      ),
    );
  }

  scaleLegend({ colors, ends }) {
    const steps = colors.map((color, at) => `${color} 0 ${(100 * (at + 1)) / colors.length}%`);
    const scale = element("span", {
      className: "scale",
      style: `background:linear-gradient(90deg,${steps})`,
    });
    return [ends[0], scale, ends[1]];
  }
}
