// Joins the parts. If any fails, the page stays as it is without scripts.

async function start() {
  const data = await loadData();
  const work = new Work(data);
  const slider = byId("max-error"); // It is absent where no row was blank.
  Object.assign(slider ?? {}, { max: data.errors.length - 1, value: data.errorStep });
  const errorStep = () => (slider ? slider.valueAsNumber : data.errorStep);

  document.body.classList.add("live");
  const map = new ReportMap(data, work, errorStep, (row) => labelling.open(row));
  const labelling = new Labelling(data, work, map, errorStep);

  const refresh = () => showNextRound(data, work, errorStep());
  work.addEventListener("change", refresh);
  byId("download").onclick = () => download(data, work);
  addEventListener(
    "beforeunload",
    (event) => !work.isKept && work.edits.length && event.preventDefault(),
  );
  slider?.addEventListener("input", () => {
    byId("allowed").textContent = slider.ariaValueText = errorText(data, errorStep());
    byId("n-accepted").textContent = thousands(data.accepted[errorStep()]);
    refresh();
  });
  slider?.addEventListener("change", () => {
    map.recolor();
    labelling.render();
  });
  refresh();
  document.body.classList.add("ready");
}

function fail(error) {
  document.body.classList.remove("live");
  const textContent = `This browser could not start the interactive map (${error}). Try a newer one.`;
  Object.assign(byId("failure"), { textContent, hidden: false });
  throw error;
}

addEventListener("DOMContentLoaded", () => start().catch(fail));
