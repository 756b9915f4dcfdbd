// Says why a row got its label, and what the audit has shown so far.

function percent(share) {
  return `${Math.round(100 * share)}%`;
}

function chanceText(thousandths) {
  return thousandths > 990 ? "over 99%" : percent(thousandths / 1000);
}

function reasonsFor(data, work, row, errorStep, open) {
  const dot = data.dotOf[row];
  if (dot < 0) {
    return [
      element(
        "p",
        {},
        "This row is not in the map's sample. 'fewlabel explain' gives its reasons.",
      ),
    ];
  }
  const at = (name) => valuesAt(data, name, dot);
  const [codes, chances] = [at("likeliest"), at("chances")];
  const [label, rival] = [data.classes[codes[0]], data.classes[data.rivals[dot]]];
  const line = (title, ...parts) => element("p", {}, element("b", {}, `${title}: `), ...parts);
  const features = (name) =>
    at(name)
      .filter(Boolean)
      .map((code) => data.phrases[Math.abs(code) - 1][+(code > 0)])
      .join(", ") || "no single feature stands out";
  const neighbours = at("nearest").flatMap((other, place) => [
    place ? ", " : "",
    element("button", { className: "link", onclick: () => open(other) }, data.ids[other]),
    ` (${work.givenNames(other).join(" or ")})`,
  ]);
  const bars = codes.map(
    (code, place) => (!place || chances[place] >= 5) && chanceBar(data, code, chances[place]),
  );
  return [
    element("h3", {}, `Why ${label}?`),
    element("p", {}, standing(data, work, dot, errorStep)),
    ...(work.givenNames(row).length === 1 ? [] : bars.filter(Boolean)),
    line("Nearest labelled rows", ...(neighbours.length ? neighbours : ["none"])),
    line(`For ${label}`, features("favouring")),
    line(`Against, and for ${rival}`, features("opposing")),
  ];
}

function chanceBar(data, code, thousandths) {
  const fill = element("div", { style: `width:${thousandths / 10}%` });
  return element(
    "div",
    { className: "bar", style: `--color:${classColor(data, code)}` },
    element("span", {}, data.classes[code]),
    element("b", {}, chanceText(thousandths)),
    element("div", { className: "track" }, fill),
  );
}

function standing(data, work, dot, errorStep) {
  if (data.groups[dot] >= 0) {
    return `It is in group ${data.groups[dot] + 1}, which has no label, so this is a guess.`;
  }
  if (data.unsupported[dot]) return "It is unlike every labelled row, so this is a guess.";
  const doubt = `The chance that your label is wrong is ${chanceText(data.doubt[dot])}.`;
  if (work.givenNames(data.rows[dot]).length === 1) return `You gave it this label. ${doubt}`;
  const verdict = data.steps[dot] <= errorStep ? "among" : "not among";
  const accepted = `It is ${verdict} the accepted rows, of which ${errorText(data, errorStep)} in all may be wrong.`;
  return data.isBlank[dot] ? accepted : `${accepted} ${doubt}`;
}

function errorText(data, errorStep) {
  return `${+(100 * data.errors[errorStep]).toPrecision(4)}%`;
}

// A row without one class may be right or wrong, so each end of the interval takes its worst case.
function auditSummary(data, work, errorStep) {
  const sample = data.queues.audit.map((row) => {
    const [dot, names] = [data.dotOf[row], work.names(row)];
    const isListed = names.includes(data.classes[valuesAt(data, "likeliest", dot)[0]]);
    const isOpen = !work.latest.has(row) || !names.length || (names.length > 1 && isListed);
    const isSwayed = !work.latest.get(row)?.isBlind;
    return {
      isOpen,
      isSwayed,
      isRight: isListed && !isOpen,
      isAccepted: data.steps[dot] <= errorStep,
    };
  });
  const answered = sample.filter(({ isOpen }) => !isOpen);
  const [nOpen, nSwayed] = [
    sample.length - answered.length,
    answered.filter(({ isSwayed }) => isSwayed).length,
  ];
  if (nOpen >= answered.length)
    return "The result appears here once you have answered most of these rows.";
  const nRight = (rows) => rows.filter(({ isRight }) => isRight).length;
  const accepted = answered.filter(({ isAccepted }) => isAccepted);
  const [lows, highs] = data.auditBounds;
  return [
    `fewlabel was right on ${nRight(answered)} of the ${counted(answered.length, "row")} that you checked.`,
    `So ${percent(lows[nRight(answered)])} to ${percent(highs[nRight(answered) + nOpen])} of all blank rows are right (a 90% interval).`,
    nOpen && `The ${nOpen} without an answer make that wider.`,
    accepted.length &&
      `Of the ${accepted.length} accepted rows that you checked, it was right on ${nRight(accepted)}.`,
    nSwayed &&
      `You answered ${nSwayed} with its guess in view. If that swayed you, these figures are too high.`,
  ]
    .filter(Boolean)
    .join(" ");
}
