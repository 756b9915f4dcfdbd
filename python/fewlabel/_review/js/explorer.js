// The review's map: its colourings, and selecting on it.

const MOST_OFFERED = 30;

class Explorer {
  // `onSelect` takes the dots, and their name if they have one.
  constructor(table, places, hasClasses, onSelect) {
    Object.assign(this, { onSelect, ways: [], pressed: null, nAsked: 0, isChosen: false });
    this.map = new RowMap(places, {
      onPick: (dot) => onSelect([dot]),
      onLasso: (dots) => onSelect(dots),
    });
    this.add("Labels so far", { kind: "labels" });
    this.add("Clusters", { kind: "clusters" });
    this.add("Hints", { kind: "hints" });
    for (const name of table.columns) this.add(name, { kind: "column", name });
    byId("coloring").selectedIndex = hasClasses ? 0 : 1;
    byId("coloring").onchange = () => this.choose(byId("coloring").selectedIndex);
    byId("move").onclick = ({ target }) => {
      target.ariaPressed = String(target.ariaPressed !== "true");
    };
    onSubmit("paint", (name) => this.paint(name));
    for (const id of ["paint-text", "pin-text"]) {
      byId(id).oninput = () => offerFeatures(table.features, byId(id).value);
    }
  }

  add(title, request) {
    this.ways.push(request);
    byId("coloring").append(element("option", {}, title));
  }

  async paint(name) {
    try {
      const reply = await call("coloring", { kind: "feature", name });
      const isIt = (way) => way.kind === "feature" && way.name === reply.name;
      if (!this.ways.some(isIt)) this.add(reply.name, { kind: "feature", name: reply.name });
      await this.choose(this.ways.findIndex(isIt), reply);
    } catch (error) {
      complain(error);
    }
  }

  choose(at, reply = null) {
    byId("coloring").selectedIndex = at;
    byId("coloring").blur();
    Object.assign(this, { isChosen: true, pressed: null });
    return this.recolor(reply).catch(complain);
  }

  // The clusters make way for the labels once two classes exist, unless the user chose them.
  refresh(nClasses) {
    if (!this.isChosen && nClasses > 1 && !this.map.stressed) byId("coloring").selectedIndex = 0;
    if (!this.ways[byId("coloring").selectedIndex].name) this.recolor().catch(complain);
  }

  async recolor(known = null) {
    const turn = ++this.nAsked;
    const reply = known ?? (await call("coloring", this.ways[byId("coloring").selectedIndex]));
    const codes = await unpackedArray(reply.codes);
    const ringed = reply.ringed ? await unpackedArray(reply.ringed) : null;
    if (turn !== this.nAsked) return;
    const colors = reply.colors?.map((color) => color ?? FAINT) ?? SHADES;
    this.map.show({ coloring: { ...reply, codes, colors }, ringed });
    this.showLegend();
  }

  showLegend() {
    const { coloring } = this.map;
    if (!coloring) return;
    showLegend(coloring, this.pressed, (code) => {
      const dots = [...coloring.codes.keys()].filter((dot) => coloring.codes[dot] === code);
      const column = this.ways[byId("coloring").selectedIndex].name;
      this.onSelect(dots, [column, coloring.names[code]].join(" ").trim(), code);
    });
  }

  stress(dots, pressed = null) {
    const stressed = dots.length > 1 ? new Uint8Array(this.map.nDots) : null;
    if (stressed) for (const dot of dots) stressed[dot] = 1;
    this.pressed = pressed;
    this.map.show({ stressed });
    this.showLegend();
  }
}

// A list of 20,000 options would make typing slow.
function offerFeatures(names, typed) {
  const start = typed.trim().toLowerCase();
  const found = names.filter((name) => name.toLowerCase().startsWith(start));
  const options = found.slice(0, MOST_OFFERED).map((value) => element("option", { value }));
  byId("feature-names").replaceChildren(...options);
}
