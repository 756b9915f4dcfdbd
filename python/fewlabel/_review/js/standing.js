// Says how far the proof has come, and what the user did last.

function showStanding(status) {
  const { nAnswers, nLeft, budget, isDone } = status;
  const proven = `${isDone ? "Proven" : "Proven so far"}: at most ${status.bound} wrong`;
  byId("bound").textContent = status.hasEvidence ? proven : "Nothing is proven yet";
  const forecast = status.isOutOfReach
    ? "too many are unsure to reach your aim"
    : nLeft && `about ${thousands(nLeft)} to go`;
  const parts = [
    (status.isBySubject
      ? `${counted(nAnswers, "subject")} answered`
      : counted(nAnswers, "answer")) + (budget === null ? "" : ` of at most ${thousands(budget)}`),
    !isDone && nAnswers !== budget && forecast,
  ];
  byId("left").textContent = parts.filter(Boolean).join(", ");
  byId("progress").value = isDone ? 1 : nLeft ? nAnswers / (nAnswers + nLeft) : 0;
  document.body.classList.toggle("done", isDone);
  byId("notices").replaceChildren(...status.notices.map((text) => element("li", {}, text)));
}

// A bare number might be taken for a class.
function rowText(id) {
  return /^\d+$/.test(id) ? `Row ${id}` : id;
}

function classesText(names) {
  return names.join(" or ") || "cannot tell";
}

function showRecent(steps, open) {
  const line = ({ hint, nRows, id, answer, guess, dot }) => {
    if (hint) return element("li", {}, `${counted(nRows, "row")}: a hint of ${classesText(hint)}`);
    const link = { className: "link", onclick: () => open(dot) };
    const differs = guess && answer.length > 0 && !answer.includes(guess);
    const ours = guess ? ` The guess was ${answer.join() === guess ? "the same" : guess}.` : "";
    return element(
      "li",
      {},
      dot === undefined ? rowText(id) : element("button", link, rowText(id)),
      `: ${classesText(answer)}.`,
      element("span", { className: differs ? "differs" : "" }, ours),
    );
  };
  byId("recent").replaceChildren(...steps.map(line));
}
