// The labels that the user gives on this page. The browser keeps a list of edits for each table.
// An edit holds only in reports that gave its row the label that it changed. So a later round
// shows the work that was not in its file, and no other.

class Work extends EventTarget {
  constructor(data) {
    super();
    this.data = data;
    this.storageKey = `fewlabel ${data.key}`;
    this.isKept = true;
    this.restore();
    // A report of the same table may be open in another tab.
    addEventListener("storage", ({ key }) => key === this.storageKey && this.restore());
  }

  restore() {
    this.stored = { edits: [], downloaded: "" };
    try {
      Object.assign(this.stored, JSON.parse(localStorage.getItem(this.storageKey)));
    } catch {
      this.isKept = false;
    }
    this.changed();
  }

  save() {
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(this.stored));
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
    this.changed();
  }

  changed() {
    this.edits = this.stored.edits.filter(({ row, before }) => before === this.before(row));
    this.latest = new Map(this.edits.map((edit) => [edit.row, edit]));
    const named = [...this.latest.values()].flatMap((edit) => edit.names);
    this.classes = [...new Set([...this.data.classes, ...named])];
    // Added classes are numbered by the rule of class_numbers in palette.py.
    this.numbers = [...this.data.numbers];
    for (const name of this.classes.slice(this.numbers.length)) {
      this.numbers.push(/^\d+$/.test(name) ? +name : Math.max(...this.numbers) + 1);
    }
    this.dispatchEvent(new Event("change"));
  }

  before(row) {
    return `${decoded(this.data.chosen, row)}:${decoded(this.data.given, row)}`;
  }

  givenNames(row) {
    const given = decoded(this.data.given, row);
    return given ? given.split(this.data.separator) : [];
  }

  names(row) {
    return this.latest.get(row)?.names ?? this.givenNames(row);
  }

  // `queue` is where the user met the row, or null for the map and the search.
  give(row, names, queue, isBlind) {
    const chosen = names.length
      ? this.chosenFor(row, queue)
      : this.givenNames(row).length
        ? "cleared"
        : "";
    this.stored.edits.push({ row, names, chosen, queue, isBlind, before: this.before(row) });
    this.save();
  }

  // Changing a label does not make its row a fairer test, or a less fair one.
  chosenFor(row, queue) {
    const [before, nGiven] = [decoded(this.data.chosen, row), this.givenNames(row).length];
    const isSettled = nGiven > 1 && (queue === "suggested" || nGiven === this.data.classes.length);
    if (before && !isSettled)
      return ["given", "audit", "cleared"].includes(before) ? "corrected" : before;
    const first = this.edits.find((edit) => edit.row === row && edit.names.length);
    return first?.chosen ?? (queue && queue !== "doubtful" ? queue : "picked");
  }

  undo() {
    const edit = this.edits.at(-1);
    this.stored.edits = this.stored.edits.filter((other) => other !== edit);
    this.save();
    return edit;
  }
}
