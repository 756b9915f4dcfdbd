// Builds the page's elements. Strings become text nodes, so no name is ever read as markup.

const IS_TOUCHED = matchMedia("(pointer: coarse)").matches;

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function toggle(isPressed, onclick, ...children) {
  const button = element("button", { onclick }, ...children);
  button.setAttribute("aria-pressed", isPressed);
  return button;
}

// The focus stays at its place, so that the keyboard can go on from there.
function refill(parent, children) {
  const focused = [...parent.children].indexOf(document.activeElement);
  parent.replaceChildren(...children);
  parent.children[focused]?.focus({ preventScroll: true });
}

function swatch(color, text = "") {
  return element("span", { className: "swatch", style: `--color:${color}` }, text || "\u200b");
}

function percent(share) {
  return `${Math.round(100 * share)}%`;
}

function chanceText(thousandths) {
  return thousandths > 990 ? "over 99%" : percent(thousandths / 1000);
}

function thousands(count) {
  return count.toLocaleString("en");
}

function counted(count, noun) {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}
