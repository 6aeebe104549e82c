// The score, the clock, the situation and the chances, across the top of a game.

import { el } from "./dom.js";
import { LEAGUES, sidesOf, stateTags, tag } from "./words.js";

const PRIORS = { ratings: "No spread: from ratings", none: "No spread or ratings" };

export function scoreBug({ game, teams, colours, now, isPresent, pick }) {
  const { state, win_probability: chances } = now;
  const [left, right] = sidesOf(game);
  const side = (name) => {
    const timeouts = state[`${name}_timeouts`];
    const off = state[`${name}_players_off`];
    const note = timeouts == null ? off > 0 && `${off} off the field` : `Timeouts: ${timeouts}`;
    return el(
      "div",
      `side ${name}`,
      el(
        "div",
        null,
        el("h1", null, teams[name].name),
        el("span", "soft", state.status === "in_progress" && note),
      ),
      el("span", "score", state[`${name}_score`]),
    );
  };
  const figure = (name, words) =>
    el(
      "b",
      { style: { color: colours[name] ?? "var(--soft)" } },
      `${words} ${chances.shown[name]}%`,
    );
  const share = (name) =>
    chances.shown[name] > 0 &&
    el("i", { style: { flex: chances.shown[name], background: colours[name] ?? "var(--soft)" } });
  const tint = { "--left": colours[left], "--right": colours[right] };
  return el(
    "div",
    { class: "tinted", style: tint },
    el(
      "div",
      "row",
      side(left),
      el(
        "div",
        "middle",
        el("span", "clock", state.shown.clock),
        el("span", "soft", state.shown.situation),
      ),
      side(right),
    ),
    el(
      "div",
      "tags",
      tag(LEAGUES[game.league]),
      stateTags(state, teams),
      PRIORS[chances.prior] && tag(PRIORS[chances.prior]),
      state.in_sample && tag("The models have seen this season"),
      !isPresent && [
        tag("Looking back", "warning"),
        el("button", { onclick: () => pick(null) }, "Back to the latest"),
      ],
    ),
    el(
      "div",
      "chances",
      figure(left, teams[left].code),
      chances.shown.tie > 0 && figure("tie", game.isRugby ? "Draw" : "Tie"),
      figure(right, teams[right].code),
    ),
    el("div", "split", [left, "tie", right].map(share)),
  );
}
