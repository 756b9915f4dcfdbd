// The buttons, the box and the keys by which a user gives a class, or several.

const BOUNCE = 150; // In milliseconds. Nobody judges a row that fast.

class AnswerPad {
  // `give` takes the classes' names. `keys` are the page's own, each with its action, and
  // `isSeen` may hold back a key.
  constructor({ separator, blanks, give, keys, isSeen = () => true }) {
    Object.assign(this, { separator, blanks, onGive: give, isSeen });
    Object.assign(this, { classes: [], pressed: [], unused: [], candidates: null });
    this.keys = { t: () => byId("typed-text").focus(), s: () => byId("several").click(), ...keys };
    byId("several").onclick = () => this.toggleSeveral();
    onSubmit("typed", (text) => this.giveTyped(text));
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("click", (event) => this.guardClick(event), { capture: true });
  }

  // Each of `classes` has a name, a number and a colour. `unused` are further names that are known.
  // With `expectsName`, no letter is a shortcut.
  show(changes) {
    Object.assign(this, changes);
    const { classes, candidates } = this;
    byId("several").setAttribute("aria-pressed", Boolean(candidates));
    byId("several").textContent = candidates?.size ? "Give these candidates" : "Several candidates";
    const button = ({ name, number, color }) =>
      toggle(
        candidates ? candidates.has(name) : this.pressed.includes(name),
        () => this.choose(name),
        swatch(color, name, number),
        name,
      );
    const byNumber = [...classes].sort((one, other) => one.number - other.number);
    refill(byId("classes"), byNumber.map(button));
    refill(
      byId("class-names"),
      this.knownNames().map((value) => element("option", { value })),
    );
  }

  reset() {
    byId("typed-text").value = "";
    this.show({ candidates: null, unconfirmed: null });
  }

  knownNames() {
    return [...this.classes.map(({ name }) => name), ...this.unused];
  }

  // A button that kept the focus would take the next Enter, and a second click the next row.
  guardClick(event) {
    if (event.detail) event.target.closest("button")?.blur();
    if (event.detail > 1 && event.target.closest("#classes, .answers")) event.stopPropagation();
  }

  press(event) {
    const { key, target } = event;
    if (target.matches("form input")) return key === "Escape" && target.blur();
    if (target.matches("input, select") && key.length > 1) return;
    const isUndo = key === "z" && (event.ctrlKey || event.metaKey);
    if (!isUndo && (event.ctrlKey || event.metaKey || event.altKey)) return;
    let action = this.keys[isUndo ? "u" : key];
    const isLetter = !isUndo && /^\p{L}$/u.test(key);
    if (isLetter && (!action || this.expectsName)) action = () => this.startName(key);
    if (/^\d$/.test(key)) action = () => this.pressDigit(event);
    if (key === "Enter" && this.candidates && !target.matches("#classes button")) {
      action = this.keys.s;
    }
    if (key === "Escape" && this.candidates) action = () => this.reset();
    if (!action || (event.repeat && !key.startsWith("Arrow"))) return;
    event.preventDefault();
    if (key !== "Enter") target.blur?.();
    if (this.isSeen()) action();
  }

  startName(letter) {
    Object.assign(byId("typed-text"), { value: letter }).focus();
  }

  isBounce({ key, timeStamp }) {
    const isBounce = key === this.last?.key && timeStamp - this.last.timeStamp < BOUNCE;
    say(isBounce ? `A second ${key} came too soon, and was not taken.` : "", "problem");
    if (!isBounce) this.last = { key, timeStamp };
    return isBounce;
  }

  // With classes 1 and 12, a 1 may be the start of either, so it waits in the box for Enter.
  pressDigit(event) {
    const digit = event.key;
    const numbers = this.classes.map(({ number }) => String(number));
    const isStart = numbers.some((number) => number !== digit && number.startsWith(digit));
    if (!isStart && numbers.includes(digit)) {
      return this.isBounce(event) || this.choose(this.classes[numbers.indexOf(digit)].name);
    }
    if (!isStart && !this.takesNumbers())
      return say(`No class has the number ${digit}.`, "problem");
    Object.assign(byId("typed-text"), { value: digit }).focus();
    if (isStart) say(`Finish the number, or press Enter for ${digit}.`);
    else this.confirms(digit, [digit]);
  }

  takesNumbers() {
    return !this.classes.length || this.classes.some(({ name }) => /^\d+$/.test(name));
  }

  choose(name) {
    if (!this.candidates) return this.give([name]);
    if (!this.candidates.delete(name)) this.candidates.add(name);
    this.show({});
  }

  toggleSeveral() {
    if (this.candidates?.size) return this.give([...this.candidates]);
    this.show({ candidates: this.candidates ? null : new Set() });
  }

  giveTyped(text) {
    try {
      const names = [...new Set([...(this.candidates ?? []), ...this.parse(text)])];
      const added = names.filter((name) => !this.knownNames().includes(name));
      return (!added.length || this.confirms(text, added)) && this.give(names);
    } catch (error) {
      say(error.message, "problem");
      return false;
    }
  }

  // A new class needs a second Enter, since a slip would otherwise become one.
  confirms(text, added) {
    if (this.unconfirmed === text) return true;
    this.unconfirmed = text;
    say(`"${added.join('", "')}" would be a new class. Press Enter or Give to add it.`, "problem");
    return false;
  }

  give(names) {
    return this.onGive(names) !== false;
  }

  // Returns the classes that a typed text names or numbers, spelt as the known ones are.
  parse(text) {
    const gist = (name) =>
      name
        .normalize("NFKC")
        .toLowerCase()
        .replace(/\.$/, "")
        .replace(/^[+0]*(\d+?)([.,]0+)?$/, "$1");
    const known = new Map([
      ...this.classes.map(({ name, number }) => [String(number), name]),
      ...this.knownNames().map((name) => [gist(name), name]),
    ]);
    if (this.knownNames().includes(text)) return [text];
    const parts = text.split(this.separator).map((part) => part.trim().replace(/\s+/g, " "));
    return parts.map((part) => {
      if (known.has(gist(part))) return known.get(gist(part));
      if (/^\d+$/.test(part) && !this.takesNumbers()) {
        throw new Error(`No class has the number ${part}.`);
      }
      if (this.blanks.includes(part.toLowerCase()) || /^#.*[!?]$/.test(part)) {
        throw new Error(`"${part}" cannot name a class, since it reads as a blank.`);
      }
      known.set(gist(part), part.normalize("NFC"));
      return known.get(gist(part));
    });
  }
}
