// The forms for a fix, and for a situation by hand.

import { enterEvent } from "./api.js";
import { byId, draw, el } from "./dom.js";
import { act, choice, clock, form, number } from "./operator_forms.js";
import { clockText, sidesOf } from "./words.js";

const STATUSES = {
  in_progress: "In play",
  halftime: "Half-time",
  delayed: "Delayed",
  final: "Final",
};

function fixForm(enter, what, verb, ...fields) {
  async function send(done, values) {
    if (await act(done, () => enter({ type: "fix", what, ...values }))) delete node.dataset.edited;
  }

  const node = form(
    (values) => send(`The ${what} is fixed`, values),
    fields,
    el("button", "main", verb),
    el(
      "button",
      {
        type: "button",
        name: "release",
        onclick: () => send(`The ${what} follows the feed`, { released: true }),
      },
      "Release",
    ),
  );
  node.dataset.what = what;
  // What the operator is typing is never overwritten by the feed.
  node.oninput = () => (node.dataset.edited = "yes");
  return node;
}

function forms(game, enter) {
  const code = (side) => game.teams[side].code;
  const each = (words, name, options) =>
    sidesOf(game).map((side) => number(`${code(side)} ${words}`, `${side}_${name}`, options));
  const scores = () => each("score", "score", { min: 0, required: true });
  const timeouts = () => !game.isRugby && each("timeouts", "timeouts", { min: 0, max: 3 });
  const ball = game.isRugby
    ? [
        number("Tackle", "tackle", { min: 0, max: 5 }),
        number("Metres from own line", "x", { min: 0, max: 100, step: "any" }),
      ]
    : [
        choice("Next", "phase", {
          "": "Unknown",
          scrimmage: "Snap",
          kickoff: "Kickoff",
          try: "Try",
        }),
        number("Down", "down", { min: 1, max: 4 }),
        number("Distance", "distance", { min: 1, max: 99 }),
        number("Yards to goal", "yards_to_goal", { min: 1, max: 99 }),
      ];
  return {
    fixes: [
      el(
        "header",
        null,
        el("h2", null, "Fix the feed"),
        el("span", "soft", "A fix holds until you release it."),
      ),
      fixForm(
        enter,
        "spread",
        "Fix",
        number(`${code("home")} favoured by`, "spread", { step: "any", required: true }),
      ),
      fixForm(enter, "score", "Fix", scores()),
      !game.isRugby && fixForm(enter, "timeouts", "Fix", timeouts()),
    ],
    "by-hand": [
      el(
        "header",
        null,
        el("h2", null, "The situation by hand"),
        el("span", "soft", "For a dead feed: enter it after each play."),
      ),
      fixForm(
        enter,
        "situation",
        "Enter",
        choice("Status", "status", STATUSES),
        number("Period", "period", { min: 1, required: true }),
        clock("clock_s"),
        scores(),
        choice("Ball", "possession", { "": "Unknown", away: code("away"), home: code("home") }),
        ball,
        timeouts(),
        !game.isRugby && number("Overtime possession", "overtime_possession", { min: 1 }),
      ),
    ],
  };
}

function fill(node, state) {
  const inForce = state.fixed.includes(node.dataset.what);
  node.elements.release.disabled = !inForce;
  node.elements.release.setAttribute("aria-pressed", inForce);
  if (node.dataset.edited || node.querySelector("input:focus, select:focus")) return;
  const isSnap = state.phase === "scrimmage";
  const values = {
    ...state,
    status: state.status in STATUSES ? state.status : "in_progress",
    clock_s: state.clock_s == null ? "" : clockText(state.clock_s),
    phase: ["scrimmage", "kickoff", "try"].includes(state.phase) ? state.phase : "",
    yards_to_goal: isSnap ? state.yards_to_goal : "",
    tackle: state.x == null ? "" : state.tackle,
  };
  for (const input of node.elements)
    if (input.name && input.name !== "release") input.value = values[input.name] ?? "";
}

export function drawFixes(key, game, canEnter) {
  const enter = (event) => enterEvent(key, event);
  const { state } = game.present;
  for (const id of ["fixes", "by-hand"]) {
    const panel = byId(id);
    panel.hidden = !state;
    if (!state) continue;
    draw(panel, [key, game.teams, canEnter], () =>
      el("fieldset", { disabled: !canEnter }, forms(game, enter)[id]),
    );
    for (const node of panel.querySelectorAll("form")) fill(node, state);
  }
}
