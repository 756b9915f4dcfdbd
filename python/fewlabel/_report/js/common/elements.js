// Builds the page's elements. Strings become text nodes, so no name is ever read as markup.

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

// A class that is itself a number needs no other.
function swatch(color, name, number = null) {
  const text = number === null || (/^\d+$/.test(name) && +name === number) ? "\u200b" : number;
  return element("span", { className: "swatch", style: `--color:${color}` }, String(text));
}

// `action` returns whether it is done with the text, and the keys then work again.
function onSubmit(id, action) {
  const input = byId(`${id}-text`);
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim() && action(input.value.trim())) {
      input.value = "";
      input.blur();
    }
  };
}

function say(text, className = "") {
  Object.assign(byId("status"), { textContent: text, className });
}

function thousands(count) {
  return count.toLocaleString("en");
}

function counted(count, noun) {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}
