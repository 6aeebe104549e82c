// Each graphics output: what it shows now, its delay, and hold and blank.

import { request } from "./api.js";
import { byId, draw, drawEach, el } from "./dom.js";
import { act, number } from "./operator_forms.js";
import { sidesOf, tag } from "./words.js";

export function outputsPanel(refresh) {
  const change = (name, done, body, method = "PUT") =>
    act(done, () => request(`/api/desk/outputs/${encodeURIComponent(name)}`, method, body)).then(
      refresh,
    );

  function make({ name, token }) {
    const link = (words, path) =>
      el(
        "a",
        {
          href: `${path}?${new URLSearchParams({ output: name, ...(token && { token }) })}`,
          target: "_blank",
        },
        words,
      );
    const toggle = (words, setting) => {
      const onclick = ({ target }) =>
        change(name, `${name}: done`, {
          [setting]: target.getAttribute("aria-pressed") !== "true",
        });
      return el("button", { name: setting, onclick }, words);
    };
    const onchange = ({ target }) =>
      target.reportValidity() &&
      change(name, `${name}: delay set`, { delay_s: target.valueAsNumber });
    const onclick = () =>
      confirm(`Remove the output ${name}? Whatever reads it will get nothing.`) &&
      change(name, `${name}: removed`, undefined, "DELETE");
    return el(
      "li",
      null,
      el("p", "showing"),
      el(
        "div",
        "line",
        number("Delay, seconds", "delay_s", {
          min: 0,
          max: 600,
          step: "any",
          required: true,
          onchange,
        }),
        toggle("Hold", "hold"),
        toggle("Blank", "blank"),
        name !== "main" && el("button", { onclick }, "Remove"),
        el(
          "span",
          "links",
          link("Overlay", "/overlay"),
          ["json", "xml", "csv"].map((ending) =>
            link(ending.toUpperCase(), `/graphics/on-air.${ending}`),
          ),
        ),
      ),
    );
  }

  function update(node, { name, row, ...output }) {
    const delay = node.querySelector("[name=delay_s]");
    if (document.activeElement !== delay) delay.value = output.delay_s;
    for (const setting of ["hold", "blank"])
      node.querySelector(`[name=${setting}]`).setAttribute("aria-pressed", output[setting]);
    const points = sidesOf(row).map((side) => `${row[`${side}_team`]} ${row[`${side}_score`]}`);
    const score = [points.join(", "), row.clock, row.favourite].join(" · ");
    draw(node.firstChild, row, () => [
      el("b", null, name),
      row.visible
        ? [
            score,
            row.label && tag(row.label, "notice"),
            el("span", "soft", `${row.data_age_s} s old`),
          ]
        : el("span", "soft", "Showing nothing"),
    ]);
  }

  byId("new-output").onsubmit = (event) => {
    event.preventDefault();
    change(event.target.elements.output.value, "Output added", {}).then(() => event.target.reset());
  };
  return (desk) => {
    const outputs = Object.entries(desk.outputs).map(([name, output]) => ({
      name,
      token: desk.viewer_token,
      ...output,
    }));
    drawEach(byId("outputs"), outputs, (output) => output.name, make, update);
  };
}
