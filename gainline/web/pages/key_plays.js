// The plays that moved the game most.

import { el } from "./dom.js";
import { empty, heading } from "./parts.js";
import { bothSides, sentence, signed } from "./words.js";

const KEY_PLAYS = 5;
const LEAST_SWING = 0.04;

const swing = (step) => Math.abs(step.win_probability.added);

export function keyPlays(steps) {
  const plays = steps.filter((step) => step.state.play !== null && swing(step) >= LEAST_SWING);
  return d3.sort(plays, (step) => -swing(step)).slice(0, KEY_PLAYS);
}

const scored = (state, before, side) =>
  before ? state[`${side}_score`] - before[`${side}_score`] : 0;

// For a feed that gives no text.
function footballWords(state, before) {
  const { kind, yards, possession, phase } = state;
  const scorer = ["home", "away"].find((side) => scored(state, before, side) >= 6);
  const next = scorer ?? (["over", "kickoff"].includes(phase) ? null : possession);
  const isSnap = ["run", "pass"].includes(kind);
  const lostBall = isSnap && before && next && next !== before.possession;
  return [
    sentence(kind ?? "play"),
    yards ? `${yards} yd` : isSnap && !lostBall && !scorer && yards === 0 && "no gain",
    lostBall && "ball lost",
    scorer && "touchdown",
  ];
}

// Rugby league's feeds have codes for text, and some show a goal only by the next tackle's score.
function rugbyWords(state, before) {
  const points = scored(state, before, "home") + scored(state, before, "away");
  const isUnnamed = points > 0 && state.kind === "tackle";
  return [
    isUnnamed ? `${points} more points` : sentence(state.kind ?? "play"),
    state.metres && `${Math.round(state.metres)} m`,
  ];
}

function playWords(game, state, before) {
  if (state.text && !game.isRugby) return state.text;
  return (game.isRugby ? rugbyWords : footballWords)(state, before).filter(Boolean).join(", ");
}

export function keyPlaysPanel({ game, steps, teams, colours, now, isPresent, pick }) {
  const item = (step, at) => {
    const { state, win_probability: chances } = step;
    const before = steps[steps.indexOf(step) - 1]?.state;
    const side = chances.added > 0 ? "home" : "away";
    const gained = Math.round(100 * (chances[side] - chances.before[side]));
    const score = bothSides(game, (each) => state[`${each}_score`]);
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
          el("span", "what", playWords(game, state, before)),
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
