// The file of labels, which readers/report_labels.py reads, and the command that takes it.

// The apostrophe keeps a spreadsheet from running the text. The reader takes it off again.
function csvCell(text) {
  return `"${text.replace(/^(?='*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function labelsFile(data, work) {
  const lines = data.ids.map((id, row) => [
    String(row + 1),
    id,
    work.names(row).join(data.separator),
    work.latest.get(row)?.chosen ?? decoded(data.chosen, row),
    ...data.carried.map((column) => decoded(column, row)),
  ]);
  return `\ufeff${[data.header, ...lines].map((cells) => `${cells.map(csvCell)}\n`).join("")}`;
}

// Other labels get another name. A browser would save them as "name (1).csv", and the command
// would then take the earlier file.
function fileName(data, work) {
  let hash = 0;
  for (const letter of data.key + data.givenKey + JSON.stringify(work.edits))
    hash = (31 * hash + letter.codePointAt(0)) % 36 ** 5;
  return `labels-${hash.toString(36).padStart(5, "0")}.csv`;
}

function showNextRound(data, work, errorStep) {
  const nChanged = work.latest.size;
  byId("changes").textContent =
    `You have labelled or checked ${counted(nChanged, "row")} on this page.`;
  byId("unsaved").hidden = work.isKept;
  byId("pending").hidden = !nChanged || work.stored.downloaded === fileName(data, work);
  const keepsPriors = work.classes.length === data.classes.length;
  byId("without-priors").hidden = keepsPriors || !data.priors;
  const options = [
    `--labels ${fileName(data, work)} --max-error ${data.errors[errorStep]}`,
    keepsPriors && data.priors,
  ];
  byId("next-command").textContent = ["fewlabel label", ...options, data.arguments]
    .filter(Boolean)
    .join(" ");
}

function download(data, work) {
  const href = URL.createObjectURL(new Blob([labelsFile(data, work)], { type: "text/csv" }));
  work.stored.downloaded = fileName(data, work);
  element("a", { href, download: work.stored.downloaded }).click();
  work.save();
}
