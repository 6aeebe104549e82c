// The panels that are lists: key plays, alerts and form.

import { el } from "./dom.js";
import { empty, heading, simulatedTag } from "./parts.js";
import { KINDS, sentence, sidesOf, signed, tag } from "./words.js";

const KEY_PLAYS = 5;
const LEAST_SWING = 0.04;

const swing = (step) => Math.abs(step.win_probability.added);

export function keyPlays(steps) {
  const plays = steps.filter((step) => step.state.play !== null && swing(step) >= LEAST_SWING);
  return d3.sort(plays, (step) => -swing(step)).slice(0, KEY_PLAYS);
}

// For a feed that gives no text.
function playWords({ kind, yards, metres, possession, phase, home_score, away_score }, before) {
  const distance = yards ? `, ${yards} yd` : metres ? `, ${Math.round(metres)} m` : "";
  const points = before ? home_score + away_score - before.home_score - before.away_score : 0;
  const lostBall =
    ["run", "pass"].includes(kind) &&
    before &&
    possession !== before.possession &&
    phase !== "over";
  const outcome = [
    lostBall && phase !== "kickoff" && "ball lost",
    points >= 6 && kind !== "try" && "touchdown",
  ];
  return [`${sentence(kind ?? "play")}${distance}`, ...outcome.filter(Boolean)].join(", ");
}

export function keyPlaysPanel({ steps, teams, colours, now, isPresent, pick }) {
  const item = (step, at) => {
    const { state, win_probability: chances } = step;
    const before = steps[steps.indexOf(step) - 1]?.state;
    const side = chances.added > 0 ? "home" : "away";
    const gained = Math.round(100 * (chances[side] - chances.before[side]));
    const score = `${teams.away.code} ${state.away_score}, ${teams.home.code} ${state.home_score}`;
    const pressed = String(!isPresent && now.state.play === state.play);
    return el(
      "li",
      null,
      el(
        "button",
        {
          onclick: () => pick(state.play),
          "aria-pressed": pressed,
          style: { "--side": colours[side] },
        },
        el("b", null, signed(gained), el("small", null, teams[side].code)),
        el(
          "span",
          null,
          el("small", null, `${at + 1} · ${state.shown.play_clock} · ${score}`),
          el("span", "what", state.text || playWords(state, before)),
        ),
      ),
    );
  };
  const plays = keyPlays(steps);
  return [
    heading("Key plays", el("span", "soft", "points of win probability")),
    plays.length ? el("ol", "list", plays.map(item)) : empty("No play has moved the game yet."),
  ];
}
keyPlaysPanel.dependsOn = ({ steps, teams, now, isPresent }) => [
  teams,
  keyPlays(steps).map((step) => [step.state.seq, step.win_probability.seq]),
  isPresent || now.state.play,
];

export function alertsPanel({ game }) {
  const alerts = game.newestAlertsFirst;
  const item = (alert) =>
    el(
      "li",
      null,
      alert.withdrawn ? tag("Withdrawn") : tag(KINDS[alert.kind], alert.severity),
      alert.simulated && tag("Simulated", "notice"),
      el(alert.withdrawn ? "s" : "span", null, alert.text),
    );
  return [
    heading("Alerts so far"),
    alerts.length ? el("ol", "list alerts", alerts.map(item)) : empty("None yet."),
  ];
}
alertsPanel.dependsOn = ({ game }) => [
  game.run,
  [...game.alerts.values()].map((alert) => alert.seq),
];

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
