// Small pieces that the dashboard's panels are made of.

import { el } from "./dom.js";

export const INK = "#eef3fa";
export const LINE = "#243044";
export const ACCENT = "#c6f135";

export function heading(title, ...notes) {
  return el("header", null, el("h2", null, title), notes);
}

export function headline(figure, words, colour) {
  return el(
    "p",
    { class: "headline", style: colour ? { "--side": colour } : {} },
    el("b", null, figure),
    el("span", "soft", words),
  );
}

export function figures(pairs) {
  const known = Object.entries(pairs).filter(([, value]) => value != null && value !== false);
  return el(
    "div",
    "figures",
    known.map(([name, value]) => el("div", null, el("b", null, value), el("span", null, name))),
  );
}

export const empty = (words) => el("p", "empty", words);

export function chart(width, height, options) {
  const style = { fontFamily: "inherit", fontSize: "11px" };
  const drawn = Plot.plot({
    width,
    height,
    style,
    marginTop: 12,
    marginRight: 12,
    marginBottom: 22,
    marginLeft: 36,
    ...options,
  });
  drawn.classList.add("chart");
  return drawn;
}
