// Fields, and the message that says whether an action worked.

import { byId, el } from "./dom.js";

const DONE_SHOWN_MS = 1800;
let timer = null;

// A failure stays up until the next action, or a tap.
export async function act(done, work) {
  const toast = byId("toast");
  const failure = await work().then(
    () => null,
    (error) => error,
  );
  clearTimeout(timer);
  toast.textContent = failure ? `Not done: ${failure.message}` : done;
  toast.classList.toggle("failed", Boolean(failure));
  toast.onclick = () => toast.replaceChildren();
  if (!failure) timer = setTimeout(toast.onclick, DONE_SHOWN_MS);
  return !failure;
}

export const field = (words, name, options = {}) =>
  el("label", null, words, el("input", { name, autocomplete: "off", ...options }));
export const number = (words, name, options) => field(words, name, { type: "number", ...options });
export const clock = (name) =>
  field("Clock left", name, {
    placeholder: "12:34",
    pattern: "\\d{1,2}[:.][0-5]\\d",
    "data-clock": true,
    inputmode: "decimal",
  });

export function choice(words, name, options) {
  return el(
    "label",
    null,
    words,
    el(
      "select",
      { name },
      Object.entries(options).map(([value, text]) => el("option", { value }, text)),
    ),
  );
}

export function secondsIn(text) {
  const [minutes, seconds] = text.split(/[:.]/).map(Number);
  return 60 * minutes + seconds;
}

// What is left empty is unknown, and so left out.
export function valuesOf(form) {
  const filled = [...form.elements].filter((input) => input.name && input.value.trim() !== "");
  const value = (input) =>
    input.type === "number"
      ? input.valueAsNumber
      : "clock" in input.dataset
        ? secondsIn(input.value)
        : input.value.trim();
  return Object.fromEntries(filled.map((input) => [input.name, value(input)]));
}

export function form(onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(valuesOf(event.target));
  };
  return el("form", { class: "line", onsubmit }, children);
}
