// Joins the parts. The server holds all the work, so the page only shows its state.
//
// The same buttons answer the question or, while some dots are selected, give those a hint or a
// correction. The question is then out of sight, so that no answer goes to a row that is not seen.

const POLLING = 500; // In milliseconds, for what was learned and what other tabs did.

class Review {
  constructor(table, places, status) {
    Object.assign(this, { table, status, selection: null, isBusy: false, nSelections: 0 });
    const select = (...chosen) => this.select(...chosen).catch(complain);
    this.explorer = new Explorer(table, places, status.classes.length > 1, select);
    this.open = (dot) => select([dot]);
    const actions = {
      unsure: ["?", () => this.give([])],
      undo: ["u", () => this.act("undo")],
      back: ["Escape", () => select([])],
    };
    const keys = { f: () => byId("pin-text").focus() };
    for (const [id, [key, action]] of Object.entries(actions)) {
      byId(id).onclick = action;
      keys[key] = () => byId(id).hidden || byId(id).click();
    }
    const { separator, blanks } = table;
    this.pad = new AnswerPad({ separator, blanks, give: (names) => this.give(names), keys });
    onSubmit("pin", (name) => this.pin("pin", name));
    onSubmit("search", (name) => call("find", { name }).then(({ dot }) => select([dot]), complain));
    byId("finish").onclick = () => this.finish();
    this.take(status);
    this.poll();
  }

  async poll() {
    if (this.status.isFinished) return;
    const { status } = this;
    const reply = this.isBusy ? null : await call("status", { turn: status.turn }).catch(() => {});
    if (reply && this.status === status && !this.isBusy) this.take(reply);
    setTimeout(() => this.poll(), POLLING);
  }

  give(names) {
    if (this.isBusy) return false;
    const { dots, answer } = this.selection ?? {};
    if (dots) this.act(answer ? "correct" : "hint", { names, dots });
    else if (this.question) this.act("answer", { names });
  }

  // Until the reply has come, keys do nothing: they would answer for a row that nobody has seen.
  async act(name, request = {}) {
    if (this.isBusy || this.status.isFinished) return;
    this.isBusy = true;
    document.body.classList.remove("ready");
    try {
      const status = await call(name, { ...request, turn: this.status.turn });
      this.clearSelection();
      const waits = name === "hint" && status.isChecking;
      say(waits ? "The hint is saved, and waits for the end of these checks." : "");
      this.take(status);
    } catch (error) {
      complain(error);
    }
    this.isBusy = false;
    document.body.classList.add("ready");
  }

  async pin(action, name) {
    try {
      const status = await call(action, { name });
      say("");
      if (status.turn >= this.status.turn) this.take(status);
      if (this.selection) await this.select(...this.selection.chosen);
    } catch (error) {
      complain(error);
    }
  }

  async finish() {
    const warning = "The proof is not done. Write the results as they stand, and stop for now?";
    if (this.question && !confirm(warning)) return;
    say("Writing the results…");
    await this.act("finish");
  }

  async select(dots, name = null, code = null) {
    const turn = ++this.nSelections;
    const reply = dots.length ? await call("selection", { dots }) : null;
    if (turn !== this.nSelections) return;
    this.clearSelection();
    if (reply) {
      const shown = reply.id === undefined ? dots : [reply.dot];
      this.selection = { ...reply, name, dots: shown, chosen: [shown, name, code] };
      this.explorer.stress(shown, code);
    }
    say("");
    this.pad.reset();
    this.showSubject();
  }

  clearSelection() {
    this.nSelections++;
    if (this.selection) this.explorer.stress([]);
    this.selection = null;
  }

  take(status) {
    const before = this.status;
    this.status = status;
    showStanding(status);
    if (status.isFinished) {
      document.body.classList.add("finished");
      byId("finish").disabled = true;
    } else if ("question" in status || status.nFits !== before.nFits) {
      this.explorer.refresh(status.classes.length);
    }
    if ("question" in status) {
      this.question = status.isFinished ? null : status.question;
      const names = status.classes.map(({ name }) => name);
      const unused = this.table.hierarchy.filter((name) => !names.includes(name));
      this.pad.show({ classes: status.classes, unused });
      if (status.turn !== before.turn) this.pad.reset();
      showRecent(status.recent, this.open);
      byId("undo").disabled = !status.recent.length;
    }
    if ("question" in status || !(this.question || this.selection)) this.showSubject();
  }

  showSubject() {
    const { question, selection, status } = this;
    const subject = selection ?? question;
    const [title, purpose] = selection
      ? selectionTexts(selection)
      : questionTexts(question, status);
    byId("title").textContent = title;
    byId("purpose").textContent = purpose;
    document.body.classList.toggle("selecting", Boolean(selection));
    byId("back").hidden = !selection;
    const expectsName = !status.classes.length || Boolean(selection && !selection.answer);
    this.pad.show({ expectsName, pressed: selection?.answer ?? [] });
    byId("unsure").hidden = selection ? !selection.answer : !question;
    byId("pad").hidden = byId("several").hidden = !subject;
    byId("ending").hidden = Boolean(subject);
    const results = (status.results ?? []).map((text) => element("p", {}, text));
    if (byId("ending").textContent !== (status.results ?? []).join(""))
      refill(byId("ending"), results);
    showEvidence(subject?.evidence ?? {}, selection?.dots.length > 1, {
      paint: (name) => this.explorer.paint(name),
      unpin: (name) => this.pin("unpin", name),
    });
    this.explorer.map.mark(selection?.dot ?? null);
  }
}

function questionTexts(question, { isDone, isFinished, results, classes }) {
  if (isFinished) return ["Finished", "fewlabel has stopped, and you can close this page."];
  if (!question) {
    const title = isDone ? "The proof is done" : "Nothing more to ask";
    return [title, results ? "Look at the map, or press Finish." : "Writing the results…"];
  }
  const earlier = question.earlier.join(" or ");
  if (question.isAgain) {
    return [
      rowText(question.id),
      `Answer for this row again.${earlier && ` You had said ${earlier}.`}`,
    ];
  }
  if (earlier) return [rowText(question.id), `Which class is this? Your label says ${earlier}.`];
  return [rowText(question.id), `Which class is this?${classes.length ? "" : " Type its name."}`];
}

function selectionTexts({ id, answer, name, dots }) {
  const hint = "A class that you give here is a hint: it teaches the model, and proves nothing.";
  if (id === undefined) return [`${name ?? "Selection"}: ${counted(dots.length, "row")}`, hint];
  return [
    rowText(id),
    answer ? `Your answer: ${classesText(answer)}. Give another to correct it.` : hint,
  ];
}

async function start() {
  const [table, status] = await Promise.all([call("table"), call("status")]);
  new Review(table, await unpackedArray(table.places), status);
  document.body.classList.add("ready");
}

addEventListener("DOMContentLoaded", () => start().catch(complain));
