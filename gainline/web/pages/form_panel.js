// Each side's ratings, and its figures so far.

import { el } from "./dom.js";
import { empty, heading } from "./parts.js";
import { sidesOf, signed, simulatedTag } from "./words.js";

export function formPanel({ game, teams, colours, now }) {
  const { form } = now;
  const sides = sidesOf(game);
  const rows = [
    ["Rating before the game", "rating", (value) => signed(value, 1)],
    [
      game.isRugby ? "Attack over average (DVOA)" : "Points added a play",
      "value_over_average",
      (value) => signed(value, game.isRugby ? 1 : 2),
    ],
    ["Defence over average (lower is better)", "defence_over_average", (value) => signed(value, 1)],
    ["Yards a rush", "yards_per_rush", (value) => value.toFixed(1)],
    ["Yards a pass", "yards_per_pass", (value) => value.toFixed(1)],
    ["Points off turnovers", "points_off_turnovers", String],
  ].filter(([, field]) => sides.some((side) => form?.[side][field] != null));
  if (!rows.length) return [heading("Form"), empty("Nothing yet.")];
  const row = ([name, field, words]) =>
    el(
      "tr",
      null,
      el("th", null, name),
      sides.map((side) =>
        el("td", null, form[side][field] == null ? "–" : words(form[side][field])),
      ),
    );
  const names = sides.map((side) =>
    el("th", { style: { color: colours[side] } }, teams[side].code),
  );
  return [
    heading("Form", simulatedTag(form)),
    el("table", null, el("tr", null, el("th"), names), rows.map(row)),
  ];
}
