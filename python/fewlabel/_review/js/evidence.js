// Shows what evidence.py gives for a row or a selection.

const COARSE = 20;
const CLEARLY = 0.75; // The share of rows that a value must exceed for that share to be given.
const SOMEWHAT = 0.1;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// `actions` are `paint` and `unpin`, which take a feature's name.
function showEvidence(evidence, isSelection, actions) {
  const { notes = [], pictures = [], curve, pinned = [], unusual = [], markers = [] } = evidence;
  const note = ([name, text]) => [element("dt", {}, name), element("dd", {}, text)];
  byId("notes").replaceChildren(...notes.flatMap(note));
  byId("pictures").replaceChildren(...pictures.map(picture), ...(curve ? [spectrum(curve)] : []));
  const table = (lines, unpin) =>
    element("table", {}, ...lines.map((line) => featureLine(line, actions.paint, unpin)));
  const list = ([name, lines]) =>
    element("p", {}, element("b", {}, `${name} `), ...lines.map((one) => marker(one, actions)));
  const title = isSelection ? "What marks them, with their means" : "Its most unusual features";
  byId("values").replaceChildren(
    ...(pinned.length ? [element("h3", {}, "Your features"), table(pinned, actions.unpin)] : []),
    ...(markers.length ? [element("h3", {}, "Your markers"), ...markers.map(list)] : []),
    ...(unusual.length ? [element("h3", {}, title), table(unusual)] : []),
  );
}

function picture({ source, side, problem }) {
  if (problem) return element("p", { className: "problem" }, problem);
  // A few pixels are easier to read when they are small.
  const className = side < COARSE ? "coarse" : "";
  return element("img", { src: source, className, alt: "The row's picture" });
}

function rankText({ above = 0, below = 0 }) {
  if (Math.abs(above - below) < SOMEWHAT) return "";
  if (Math.max(above, below) < CLEARLY) return above > below ? "higher" : "lower";
  const share = Math.min(Math.floor(100 * Math.max(above, below)), 99);
  return `${above > below ? "above" : "below"} ${share}%`;
}

function featureLine(line, paint, unpin) {
  const onclick = () => paint(line.name);
  const remove = { className: "link", ariaLabel: "Remove", onclick: () => unpin(line.name) };
  const cells = [
    element("button", { className: "link", title: "Colour the map by it", onclick }, line.name),
    element("b", {}, line.value),
    line.others ? histogram(line) : "",
    rankText(line),
    unpin ? element("button", remove, "×") : "",
  ];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

// Heights go by the root, so that a few high values show beside many zeros.
function histogram({ others, own }) {
  const bars = (counts, kind) => {
    const most = Math.max(...counts);
    const d = counts.map((count, at) => `M${at} 1v${-Math.sqrt(count / most)}h1V1`).join("");
    return shape("path", { d, class: kind });
  };
  const frame = { viewBox: `0 0 ${others.length} 1`, preserveAspectRatio: "none" };
  return shape("svg", frame, bars(others, "others"), bars(own, "own"));
}

// The more rows its value exceeds, the redder it is.
function marker(line, { paint }) {
  const strength = (line.above ?? 0) ** 2.5;
  const properties = {
    className: "marker",
    style: `background:rgb(202 0 32 / ${0.5 * strength})`,
    title: rankText(line),
    onclick: () => paint(line.name),
  };
  const name = line.sign < 0 ? `${line.name} (low)` : line.name;
  return element("button", properties, `${name} `, element("b", {}, line.value));
}

function spectrum({ ends, own, low, high }) {
  const known = [own, low, high].flat().filter((value) => value !== null);
  const least = known.reduce((one, other) => Math.min(one, other));
  const span = known.reduce((one, other) => Math.max(one, other)) - least || 1;
  const points = (values) =>
    values.flatMap((value, at) => (value === null ? [] : [`${at},${1 - (value - least) / span}`]));
  const drawing = shape(
    "svg",
    { viewBox: `0 -0.03 ${own.length - 1} 1.06`, preserveAspectRatio: "none" },
    shape("polygon", { class: "band", points: [...points(low), ...points(high).reverse()] }),
    shape("polyline", { class: "curve", points: points(own) }),
  );
  const words = [ends[0], "Grey holds nine rows in ten", ends[1]];
  const caption = element("figcaption", {}, ...words.map((text) => element("span", {}, text)));
  return element("figure", {}, drawing, caption);
}
