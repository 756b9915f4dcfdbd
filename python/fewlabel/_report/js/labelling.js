// The queues, the search, and the buttons and keys that label the current row.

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
    Object.assign(this, { data, work, map, errorStep, queue: null, row: null, candidates: null });
    this.queues = Object.keys(QUEUES).filter((name) => data.queues[name].length);
    const actions = {
      previous: ["ArrowLeft", () => this.step(-1)],
      next: ["ArrowRight", () => this.step(1)],
      several: ["s", () => this.toggleSeveral()],
      keep: ["k", () => this.give(work.names(this.row))],
      clear: ["b", () => this.give([])],
      undo: ["u", () => this.undo()],
    };
    this.keys = { t: () => byId("typed-text").focus(), "/": () => byId("search-text").focus() };
    this.keys.q = () =>
      this.openQueue(this.queues[(this.queues.indexOf(this.queue) + 1) % this.queues.length]);
    for (const [id, [key, action]] of Object.entries(actions)) {
      byId(id).onclick = action;
      this.keys[key] = () => byId(id).click();
    }
    this.onSubmit("search", (text) => this.search(text));
    this.onSubmit("typed", (text) => this.giveTyped(text));
    addEventListener("keydown", (event) => this.press(event));
    work.addEventListener("change", () => this.render());
    byId("keys").open = !IS_TOUCHED;
    addEventListener("click", (event) => this.guardClick(event), { capture: true });
    this.openQueue(this.queues.find((name) => `#${name}` === location.hash) ?? this.queues[0]);
  }

  // A button that kept the focus would take the next Enter, and a second click the next row.
  guardClick(event) {
    if (event.detail) event.target.closest("button")?.blur();
    if (event.detail > 1 && event.target.closest("#classes, #keep, #clear"))
      event.stopPropagation();
  }

  // `action` returns whether it is done with the text, and the keys then work again.
  onSubmit(id, action) {
    const input = byId(`${id}-text`);
    byId(id).onsubmit = (event) => {
      event.preventDefault();
      if (input.value.trim() && action(input.value.trim())) {
        input.value = "";
        input.blur();
      }
    };
  }

  press(event) {
    const { key, target } = event;
    if (target.matches("form input")) return key === "Escape" && target.blur();
    if (target.matches("input, select") && key.length > 1) return;
    // A stray key must not label a row that is out of sight.
    const { top, bottom } = byId("current").parentElement.getBoundingClientRect();
    const isSeen = bottom > 0 && top < innerHeight;
    const isUndo = key === "z" && (event.ctrlKey || event.metaKey);
    if (!isUndo && (event.ctrlKey || event.metaKey || event.altKey)) return;
    let action = this.keys[isUndo ? "u" : key];
    if (/^\d$/.test(key)) action = () => this.pressDigit(key);
    if (key === "Enter" && this.candidates && !target.matches("#classes button"))
      action = this.keys.s;
    if (key === "Escape" && this.candidates) action = () => this.open(this.row, this.queue);
    if (!action || (event.repeat && !key.startsWith("Arrow"))) return;
    event.preventDefault();
    if (key !== "Enter") target.blur?.();
    if (isSeen) action();
    else byId("current").parentElement.scrollIntoView();
  }

  // With classes 1 and 12, a 1 may be the start of either, so it waits in the box for Enter.
  pressDigit(digit) {
    const numbers = this.work.numbers.map(String);
    if (!numbers.some((number) => number !== digit && number.startsWith(digit))) {
      return this.choose(this.work.classes[numbers.indexOf(digit)]);
    }
    Object.assign(byId("typed-text"), { value: digit }).focus();
    this.say(`Finish the number, or press Enter for ${digit}.`);
  }

  open(row, queue = null) {
    Object.assign(this, { row, queue, candidates: null, unconfirmed: null });
    byId("typed-text").value = "";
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

  choose(name) {
    if (name === undefined || this.row === null) return;
    if (!this.candidates) return this.give([name]);
    if (!this.candidates.delete(name)) this.candidates.add(name);
    this.render();
  }

  toggleSeveral() {
    if (this.candidates?.size) return this.give([...this.candidates]);
    this.candidates = this.candidates ? null : new Set();
    this.render();
  }

  // A new class needs a second Enter, since a slip would otherwise become one.
  giveTyped(text) {
    try {
      const names = [...new Set([...(this.candidates ?? []), ...this.work.parse(text)])];
      const added = names.filter((name) => !this.work.classes.includes(name));
      if (!added.length || this.unconfirmed === text) return this.give(names);
      this.unconfirmed = text;
      this.say(
        `"${added.join('", "')}" would be a new class. Press Enter or Give again to add it.`,
        "problem",
      );
    } catch (error) {
      this.say(error.message, "problem");
    }
    return false;
  }

  give(names) {
    const { row, work } = this;
    if (
      names.length === work.classes.length &&
      work.classes.every((name) => names.includes(name))
    ) {
      this.say("Listing every class says nothing. Skip the row instead.", "problem");
      return false;
    }
    work.give(row, names, this.queue, this.isBlind());
    this.say(`${this.data.ids[row]} is now ${names.join(" or ") || "blank"}.`);
    this.advance();
    return true;
  }

  // Seeing the model's answer, or the row's place on the map, would sway an audit.
  isBlind() {
    return this.queue === "audit" && !this.work.latest.has(this.row);
  }

  undo() {
    const { row, queue } = this.work.undo();
    this.say(`${this.data.ids[row]} is ${this.work.names(row).join(" or ") || "blank"} again.`);
    this.open(row, this.data.queues[queue]?.includes(row) ? queue : null);
  }

  say(text, className = "") {
    Object.assign(byId("status"), { textContent: text, className });
  }

  render() {
    this.renderQueues();
    const { data, work, row, candidates } = this;
    const names = row === null ? [] : work.names(row);
    byId("current").hidden = row === null;
    byId("undo").disabled = !work.edits.length;
    byId("keep").disabled = byId("clear").disabled = !names.length;
    byId("several").disabled = row === null;
    byId("several").setAttribute("aria-pressed", Boolean(candidates));
    byId("several").textContent = candidates?.size ? "Give these candidates" : "Several candidates";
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
    const button = (name, code) =>
      toggle(
        candidates ? candidates.has(name) : names.includes(name),
        () => this.choose(name),
        classSwatch(data, name, code, work.numbers[code]),
        name,
      );
    const order = [...work.classes.keys()].sort(
      (one, other) => work.numbers[one] - work.numbers[other],
    );
    refill(
      byId("classes"),
      order.map((code) => button(work.classes[code], code)),
    );
    refill(
      byId("class-names"),
      work.classes.map((value) => element("option", { value })),
    );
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
