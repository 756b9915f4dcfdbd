// The report's ways to colour the map, and the map that shows them.

const SURENESS = ["#b2182b", "#e66a3c", "#f6b26b", "#a6cee3", "#4393c3", "#08519c"];

function colorings(data, errorStep) {
  const named = (names, codes) => ({
    names,
    codes,
    colors: names.map((_, at) => classColor(data, at)),
  });
  const flagged = (names, codes) => ({ names, codes, colors: [FAINT, ...data.colors] });
  const scaled = (colors, ends, values, most) => {
    const level = (value) => Math.min((value / most) * colors.length, colors.length - 1);
    return { colors, ends, codes: Uint8Array.from(values, level) };
  };
  const nGroups = data.groups.reduce((most, group) => Math.max(most, group + 1), 0);
  const groupNames = Array.from({ length: nGroups }, (_, at) => `Group ${at + 1}`);
  const nDots = data.rows.length;
  const labels = () => ({
    ...named(data.classes, firstOfEach(data, "likeliest")),
    numbers: data.numbers,
    captions: data.centres.map(([x, y, code]) => [x, y, code, String(data.numbers[code])]),
  });
  const accepted = () => data.steps.map((step) => step <= errorStep());
  const groups = () => data.groups.map((group) => group + 1);
  return [
    ["Label", labels],
    ["Confidence", () => scaled(SURENESS, ["0%", "100%"], firstOfEach(data, "chances"), 1000)],
    ["Accepted", () => flagged(["Not accepted", "Accepted"], accepted())],
    data.batch && ["Batch", () => named(data.batch.names, data.batch.codes)],
    nGroups && ["Groups with no label", () => flagged(["In none", ...groupNames], groups())],
    ...data.markers.map((name, at) => [
      `Marker: ${name}`,
      () => scaled(SHADES, ["low", "high"], data.shades.subarray(at * nDots, (at + 1) * nDots), 63),
    ]),
  ].filter(Boolean);
}

class ReportMap {
  constructor(data, work, errorStep, open) {
    Object.assign(this, { data, work, ways: colorings(data, errorStep) });
    const places = Float32Array.from(data.places, (place) => place / 1e4);
    this.map = new RowMap(places, { onPick: (dot) => open(data.rows[dot]) });
    byId("coloring").append(...this.ways.map(([name]) => element("option", {}, name)));
    byId("coloring").onchange = () => this.recolor(null);
    work.addEventListener("change", () => this.ringLabelled());
    this.recolor(null);
    this.ringLabelled();
  }

  mark(row) {
    this.map.mark(row === null || this.data.dotOf[row] < 0 ? null : this.data.dotOf[row]);
  }

  ringLabelled() {
    const { data, work } = this;
    const isLabelled = (row, dot) =>
      work.latest.has(row) ? work.names(row).length : !data.isBlank[dot];
    this.map.show({ ringed: data.rows.map(isLabelled) });
  }

  // `isolated` is the one code that keeps its colour, or null for all.
  recolor(isolated = this.isolated) {
    this.isolated = isolated;
    const coloring = this.ways[byId("coloring").selectedIndex][1]();
    coloring.captions = coloring.captions?.filter(([, , code]) => (isolated ?? code) === code);
    const stressed = isolated === null ? null : coloring.codes.map((code) => code === isolated);
    this.map.show({ coloring, stressed });
    showLegend(coloring, isolated, (code) => this.recolor(code));
  }
}
