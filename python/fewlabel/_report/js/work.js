// The labels that the user gives on this page. The browser keeps them as a list of edits.

class Work extends EventTarget {
  constructor(data) {
    super();
    this.data = data;
    this.storageKey = `fewlabel ${data.key}`;
    this.isKept = true;
    this.restore();
    // The same report may be open in another tab.
    addEventListener("storage", ({ key }) => key === this.storageKey && this.restore());
  }

  restore() {
    try {
      this.edits = JSON.parse(localStorage.getItem(this.storageKey)) ?? [];
    } catch {
      [this.edits, this.isKept] = [[], false];
    }
    this.changed();
  }

  save() {
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(this.edits));
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
    this.changed();
  }

  changed() {
    this.latest = new Map(this.edits.map((edit) => [edit.row, edit]));
    const named = [...this.latest.values()].flatMap((edit) => edit.names);
    this.classes = [...new Set([...this.data.classes, ...named])];
    this.dispatchEvent(new Event("change"));
  }

  givenNames(row) {
    const given = decoded(this.data.given, row);
    return given ? given.split(this.data.separator) : [];
  }

  names(row) {
    return this.latest.get(row)?.names ?? this.givenNames(row);
  }

  // `queue` is where the user met the row, or null for the map and the search.
  give(row, names, queue) {
    this.edits.push({ row, names, chosen: names.length ? this.chosenFor(row, queue) : "", queue });
    this.save();
  }

  // Changing a label does not make its row a fairer test, or a less fair one.
  chosenFor(row, queue) {
    const before = decoded(this.data.chosen, row);
    const isSettling = this.givenNames(row).length > 1 && queue !== "doubtful";
    if (before && !isSettling && this.givenNames(row).length < this.data.classes.length) {
      return ["given", "audit"].includes(before) ? "corrected" : before;
    }
    const earlier = this.latest.get(row)?.chosen;
    return earlier || (queue && queue !== "doubtful" ? queue : "picked");
  }

  undo() {
    const edit = this.edits.pop();
    this.save();
    return edit;
  }

  // Returns the classes that a typed text names or numbers, spelt as the known ones are.
  parse(text) {
    const gist = (name) =>
      name.normalize("NFKC").toLowerCase().replace(/\.$/, "").replace(/^[+0]*(\d+?)([.,]0+)?$/, "$1");
    const numbered = this.classes.map((name, code) => [classNumber(this.data, name, code), name]);
    const named = this.classes.map((name) => [gist(name), name]);
    const known = new Map([...numbered.filter(([number]) => number), ...named]);
    const parts = text.split(this.data.separator).map((part) => part.trim().replace(/\s+/g, " "));
    const names = parts.map((part) => {
      if (!known.has(gist(part))) {
        if (/^(|\?|-1|#?n\/?a|nan|null|<na>|none|unknown|#.*[!?])$/.test(gist(part))) {
          throw new Error(`"${part}" cannot name a class. If you cannot tell, skip the row.`);
        }
        known.set(gist(part), part.normalize("NFC"));
      }
      return known.get(gist(part));
    });
    return [...new Set(names)];
  }
}
