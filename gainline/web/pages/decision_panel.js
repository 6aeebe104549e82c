// The fourth down, the try or the last tackle: each option's value, and the advice.

import { el } from "./dom.js";
import { empty, heading, headline } from "./parts.js";
import { percent, sentence, signed, simulatedTag, tag } from "./words.js";

const FOOTBALL_OPTIONS = ["go", "punt", "field_goal", "extra_point", "two_point"];
const SHORT = { go: "Go", punt: "Punt", field_goal: "Kick" };

function option(name, advice, figure, share, note) {
  return el(
    "li",
    name === advice ? "best" : null,
    el("span", null, el("b", null, sentence(name)), " ", el("span", "soft", note)),
    el("b", null, figure),
    el("span", "meter", el("i", { style: { width: `${100 * share}%` } })),
  );
}

function footballOptions(decision) {
  return FOOTBALL_OPTIONS.filter((name) => decision[name]).map((name) => {
    const { success, [decision.team]: wins } = decision[name];
    return option(
      name,
      decision.advice,
      `${percent(wins)} to win`,
      wins,
      success != null && `works ${percent(success)}`,
    );
  });
}

// Late in a match the advice goes by the chance to win, and so must the figures beside it.
function rugbyOptions({ options, advice, team, edge_unit }) {
  return Object.entries(options).map(([name, { chance, expected_points, result }]) => {
    const figure =
      result && edge_unit !== "points"
        ? `${percent(result[team])} to win`
        : `${signed(expected_points, 2)} points`;
    return option(name, advice, figure, chance, `chosen ${percent(chance)}`);
  });
}

export function decisionPanel({ game, teams, colours, now, upTo }) {
  const step = now.decision?.text ? now : upTo.findLast((each) => each.decision?.advice);
  if (!step)
    return [
      heading("Decision"),
      empty(
        game.isRugby
          ? "Advice comes on the last tackle."
          : "Advice comes on third and fourth downs.",
      ),
    ];
  const { decision, state } = step;
  const preview = ({ distance, advice }) =>
    el("li", advice, el("b", null, distance), SHORT[advice]);
  return [
    heading(
      step === now ? "Decision" : "Last decision",
      step === now ? tag("Now", "good") : tag(state.shown.play_clock),
      simulatedTag(decision),
    ),
    headline(decision.text, null, step === now ? colours[decision.team] : "var(--soft)"),
    el("p", "soft", state.shown.situation || teams[decision.team].code),
    el("ul", "options", game.isRugby ? rugbyOptions(decision) : footballOptions(decision)),
    decision.previews?.length > 0 && [
      el("ol", "previews", decision.previews.map(preview)),
      el("p", "soft", "If it comes to fourth down, by yards to go."),
    ],
  ];
}
