// A transparent graphic for OBS, drawn from the same row that graphics programs poll.

import { repeat, request } from "./api.js";
import { byId, draw, el } from "./dom.js";
import { painted, sidesOf } from "./words.js";

const POLL_MS = 200;
// A number that can no longer be checked comes off air.
const PATIENCE_MS = 3000;
const query = new URLSearchParams(location.search);
const game = query.get("game")?.split("/").map(encodeURIComponent).join("/") ?? "on-air";
const output = query.get("output") ?? "main";
const address = `/graphics/${game}.json?${new URLSearchParams({ output })}`;

function win(row) {
  const [left, right] = sidesOf(row);
  const team = (side) =>
    el(
      "div",
      { class: "team", style: painted(row[`${side}_color`]) },
      el("span", null, row[`${side}_team`]),
      el("span", null, row[`${side}_score`]),
    );
  const share = (side) =>
    row[`${side}_percent`] > 0 &&
    el("i", {
      style: { flex: row[`${side}_percent`], background: row[`${side}_color`] ?? "#999" },
    });
  return [
    el(
      "div",
      "score",
      team(left),
      el("div", "middle", row.clock, el("small", null, row.situation)),
      team(right),
    ),
    el(
      "div",
      "chances",
      el("b", null, row[`${left}_win`]),
      el(
        "small",
        null,
        "Win probability",
        row.tie_percent > 0 && ` · ${row.league === "nrl" ? "draw" : "tie"} ${row.tie}`,
      ),
      el("b", null, row[`${right}_win`]),
    ),
    el("div", "split", share(left), share("tie"), share(right)),
  ];
}

function call(row, code, title, words) {
  const colour = row[code === row.home_team ? "home_color" : "away_color"];
  return (
    words &&
    el(
      "div",
      "row",
      el("div", { class: "team", style: painted(colour) }, el("span", null, code)),
      el("div", "call", el("small", null, title), words),
    )
  );
}

// Each graphic's signal, and what draws it.
const GRAPHICS = {
  win: ["win_probability", win],
  ex_try_set: [
    "ex_try_set",
    (row) =>
      call(
        row,
        row.ex_try_set_team,
        row.league === "nrl" ? "Try this set" : "Touchdown this drive",
        row.ex_try_set,
      ),
  ],
  decision: ["decision", (row) => call(row, row.decision_team, "The numbers say", row.decision)],
  punt: ["return_risk", (row) => call(row, row.punt_team, "No gain on the return", row.punt_risk)],
};

function show(row) {
  const [signal, graphic] = GRAPHICS[query.get("show") ?? "win"] ?? [];
  draw(byId("overlay"), { ...row, data_age_s: 0 }, () => {
    const drawn = row?.visible === 1 && graphic?.(row);
    if (!drawn) return null;
    const notes = [
      row.label,
      row.simulated.split(" ").includes(signal) &&
        !row.label.includes("SIMULATED") &&
        "From simulated data",
      row.under_review === 1 && "Under review",
      ["stale", "store_down"].includes(row.feed) && "Data delayed",
    ];
    return [
      el(
        "div",
        "notes",
        notes.map((note) => note && el("span", null, note)),
      ),
      el("div", "strap", drawn),
    ];
  });
}

let answeredMs = 0;
repeat(
  POLL_MS,
  async () => {
    show((await request(address, "GET", undefined, PATIENCE_MS))[0]);
    answeredMs = Date.now();
  },
  (error) => (error.status < 500 || Date.now() - answeredMs >= PATIENCE_MS) && show(null),
);
