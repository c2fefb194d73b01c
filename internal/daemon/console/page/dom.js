// Building blocks. Text only ever enters the page as text nodes.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, { tone, ...properties }, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  if (tone) node.dataset.tone = tone;
  node.append(...children);
  return node;
}

// words turns a stable code into something to read.
export const words = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");

export function percent(p) {
  if (p > 0 && p < 1e-5) return "<0.001%";
  const digits = p > 0.9 && p < 1 ? 3 : 2;
  return `${Number((100 * Math.min(p, 1)).toPrecision(digits))}%`;
}

export function range(bounds) {
  const [low, high] = bounds.map(percent);
  return low === high ? low : `${low.slice(0, -1)}–${high}`;
}

// Risks span five powers of ten, so their bars are logarithmic.
export const logScale = (p) => Math.log10(Math.min(Math.max(p, 1e-5), 1)) / 5 + 1;

export function bar(scale, { bounds, point, limit, tone }) {
  const mark = (className, from, to) => {
    const node = element("i", { className });
    node.style.left = `calc(${scale(from)} * (100% - .3rem))`;
    if (to !== undefined) node.style.width = `${100 * (scale(to) - scale(from))}%`;
    return node;
  };
  const node = element("div", { className: "bar", tone });
  if (bounds) node.append(mark("", ...bounds));
  if (limit) node.append(mark("limit", limit));
  if (point !== undefined) node.append(mark("point", point));
  return node;
}

let asking;

// ask resolves to what the user typed, or to null if they backed out.
export function ask(label, type = "text") {
  return (asking ??= new Promise((resolve) => {
    const dialog = $("#ask"), input = $("#ask-value");
    $("#ask-label").textContent = label;
    Object.assign(input, { type, value: "" });
    dialog.returnValue = "";
    dialog.onclose = () => {
      asking = undefined;
      resolve(dialog.returnValue ? input.value.trim() : null);
    };
    dialog.showModal();
  }));
}
