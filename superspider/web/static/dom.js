// Build elements. Strings only ever become text nodes, so crawled text cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.button", {href}, "Text")`. The attributes may be left out, and so may a child be null. */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElement(tag), classes, rest);
}

export function svg(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElementNS(SVG, tag), classes, rest);
}

function fill(element, classes, rest) {
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (key === "class") element.classList.add(value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return put(element, rest);
}

/** Replace an element's children. */
export function put(element, ...children) {
  const shown = children
    .flat(Infinity)
    .filter((child) => ![null, undefined, false].includes(child));
  element.replaceChildren(...shown);
  return element;
}

export function byId(id) {
  return document.getElementById(id);
}

/** Replace an element's children. What had the focus, or was unfolded, stays so if it has an id. */
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  const unfolded = [...element.querySelectorAll("details[id][open]")].map(({ id }) => id);
  const { selectionStart, selectionEnd } = document.activeElement;
  put(element, children);
  for (const id of unfolded) byId(id)?.setAttribute("open", "");
  if (focused) byId(focused)?.focus({ preventScroll: true });
  if (focused && Number.isInteger(selectionStart))
    byId(focused)?.setSelectionRange(selectionStart, selectionEnd);
}
