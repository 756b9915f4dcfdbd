// The queues, the search, and the row that is being labelled.

const QUEUES = {
  suggested: ["Label next", "The rows whose labels would help most."],
  doubtful: [
    "Doubtful labels",
    "Labels of yours that the other rows contradict. Check each, and change it or keep it.",
  ],
  group: [
    "Groups with no label",
    "Each group may be a class that you have not named. Label a few of its rows.",
  ],
  audit: [
    "Audit",
    "A random sample, to measure the accuracy. fewlabel's answer is hidden until you give yours.",
  ],
};
const MOST_MATCHES = 8;

class Labelling {
  constructor(data, work, map, errorStep) {
    Object.assign(this, { data, work, map, errorStep, queue: null, row: null });
    this.queues = Object.keys(QUEUES).filter((name) => data.queues[name].length);
    const actions = {
      previous: ["ArrowLeft", () => this.step(-1)],
      next: ["ArrowRight", () => this.step(1)],
      keep: ["k", () => this.give(work.names(this.row))],
      clear: ["b", () => this.give([])],
      undo: ["u", () => this.undo()],
    };
    const following = () => this.queues[(this.queues.indexOf(this.queue) + 1) % this.queues.length];
    const keys = { "/": () => byId("search-text").focus(), q: () => this.openQueue(following()) };
    for (const [id, [key, action]] of Object.entries(actions)) {
      byId(id).onclick = action;
      keys[key] = () => byId(id).click();
    }
    const give = (names) => this.give(names);
    const { separator, blanks } = data;
    this.pad = new AnswerPad({ separator, blanks, give, keys, isSeen: () => this.isSeen() });
    onSubmit("search", (text) => this.search(text));
    work.addEventListener("change", () => this.render());
    byId("keys").open = !matchMedia("(pointer: coarse)").matches;
    this.openQueue(this.queues.find((name) => `#${name}` === location.hash) ?? this.queues[0]);
  }

  // A stray key must not label a row that is out of sight, so it only brings the row into view.
  isSeen() {
    const panel = byId("current").parentElement;
    const { top, bottom } = panel.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) return true;
    panel.scrollIntoView();
    return false;
  }

  open(row, queue = null) {
    Object.assign(this, { row, queue });
    this.pad.reset();
    this.render();
  }

  openQueue(name) {
    const rows = this.data.queues[name] ?? [];
    if (name) history.replaceState(null, "", `#${name}`); // For a reload.
    this.open(rows.find((row) => !this.work.latest.has(row)) ?? rows[0] ?? null, name ?? null);
  }

  step(by) {
    const rows = this.data.queues[this.queue] ?? [];
    this.open(rows[rows.indexOf(this.row) + by] ?? this.row, this.queue);
  }

  // At the queue's end no row is open, so that one key too many changes nothing.
  advance() {
    if (!this.queue) return this.open(this.row);
    const rows = this.data.queues[this.queue];
    const later = rows.slice(rows.indexOf(this.row) + 1);
    this.open(later.find((row) => !this.work.latest.has(row)) ?? null, this.queue);
  }

  search(text) {
    const { ids } = this.data;
    const where = (test) => ids.flatMap((id, row) => (test(id) ? [row] : []));
    const exact = where((id) => id === text);
    const found = exact.length
      ? exact
      : where((id) => id.toLowerCase().includes(text.toLowerCase()));
    const link = (row) => {
      const onclick = () => this.open(row);
      return element(
        "button",
        { onclick },
        exact.length ? `${ids[row]} (row ${row + 1})` : ids[row],
      );
    };
    const count = found.length
      ? `${counted(found.length, "row")} match:`
      : `No id holds "${text}".`;
    refill(
      byId("matches"),
      found.length === 1 ? [] : [count, ...found.slice(0, MOST_MATCHES).map(link)],
    );
    if (found.length === 1) this.open(found[0]);
    return found.length === 1;
  }

  give(names) {
    const { row, work } = this;
    if (row === null) return false;
    if (
      names.length === work.classes.length &&
      work.classes.every((name) => names.includes(name))
    ) {
      say("Listing every class says nothing. Skip the row instead.", "problem");
      return false;
    }
    work.give(row, names, this.queue, this.isBlind());
    say(`${this.data.ids[row]} is now ${names.join(" or ") || "blank"}.`);
    this.advance();
    return true;
  }

  // Seeing the model's answer, or the row's place on the map, would sway an audit.
  isBlind() {
    return this.queue === "audit" && !this.work.latest.has(this.row);
  }

  undo() {
    const { row, queue } = this.work.undo();
    say(`${this.data.ids[row]} is ${this.work.names(row).join(" or ") || "blank"} again.`);
    this.open(row, this.data.queues[queue]?.includes(row) ? queue : null);
  }

  render() {
    this.renderQueues();
    const { data, work, row } = this;
    const names = row === null ? [] : work.names(row);
    byId("current").hidden = row === null;
    byId("undo").disabled = !work.edits.length;
    byId("keep").disabled = byId("clear").disabled = !names.length;
    byId("several").disabled = row === null;
    const isHidden = row === null || this.isBlind();
    this.map.mark(isHidden ? null : row);
    refill(
      byId("reasons"),
      isHidden ? [] : reasonsFor(data, work, row, this.errorStep(), (at) => this.open(at)),
    );
    if (row === null) return;
    byId("row-id").textContent = data.ids[row];
    const before = work.latest.has(row)
      ? ` It was ${work.givenNames(row).join(" or ") || "blank"}.`
      : "";
    byId("row-label").textContent = `Your label: ${names.join(" or ") || "none yet"}.${before}`;
    const classes = work.classes.map((name, code) => ({
      name,
      number: work.numbers[code],
      color: classColor(data, code),
    }));
    this.pad.show({ classes, pressed: names });
  }

  renderQueues() {
    const { data, work, queue } = this;
    const button = (name) => {
      const rows = data.queues[name];
      const text = `${QUEUES[name][0]} ${rows.filter((row) => work.latest.has(row)).length}/${rows.length}`;
      return toggle(name === queue, () => this.openQueue(name), text);
    };
    refill(byId("queues"), this.queues.map(button));
    byId("audited").textContent =
      queue === "audit" ? auditSummary(data, work, this.errorStep()) : "";
    const purpose =
      this.row === null
        ? "That was the last row. Open a queue, or download your labels."
        : QUEUES[queue]?.[1];
    byId("purpose").textContent = queue ? purpose : "Click a dot, or find a row by its id.";
    const rows = data.queues[queue] ?? [];
    byId("stepper").hidden = !queue;
    byId("position").textContent = `${rows.indexOf(this.row) + 1} of ${rows.length}`;
  }
}
