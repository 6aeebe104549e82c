// Words, figures and colours that more than one page shows.

import { el } from "./dom.js";

export const KINDS = {
  swing: "Swing",
  big_play: "Big play",
  surge: "Surge",
  punt: "Punt",
  decision: "Decision",
  game_over: "Game over",
};
export const LEAGUES = { nfl: "NFL", cfb: "College", nrl: "NRL" };
const FEED_TROUBLE = { stale: "FEED STALE", store_down: "NO DATA: THE STORE IS DOWN" };
const FLAGS = {
  under_review: "Under review",
  plays_behind: "Plays behind the score",
  final_disputed: "Final disputed",
  overtime_unclear: "Overtime unclear",
  overtime_guessed: "Overtime possession guessed",
  clock_stale: "Clock estimated",
  feed_ahead: "The feed is ahead of the fix",
};

export function percent(chance) {
  if (chance > 0 && chance < 0.005) return "<1%";
  return chance >= 0.995 && chance < 1 ? ">99%" : `${Math.round(chance * 100)}%`;
}

export function signed(value, digits = 0) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const clockText = (s) =>
  `${Math.floor(s / 60)}:${String(Math.floor(s % 60)).padStart(2, "0")}`;
export const matchName = ({ teams, league }) =>
  league === "nrl"
    ? `${teams.home.code} v ${teams.away.code}`
    : `${teams.away.code} at ${teams.home.code}`;
// Football names the visitors first, and rugby league the hosts.
export const sidesOf = ({ league }) => (league === "nrl" ? ["home", "away"] : ["away", "home"]);

// Such as "NE 20, ATL 28".
export const bothSides = (game, figure) =>
  sidesOf(game)
    .map((side) => `${game.teams[side].code} ${figure(side)}`)
    .join(", ");

// Black or white, whichever can be read on this colour.
export function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 150 ? "#000" : "#fff";
}

export const painted = (colour) => ({ background: colour, color: inkOn(colour) });
export const tag = (text, tone = "") => el("span", `tag ${tone}`, text);

export function simulatedTag(update) {
  if (update?.simulated) return tag("Simulated tracking", "notice");
  return (
    [update?.trained_on, update?.ball_trained_on].includes("simulated") &&
    tag("Trained on simulated sets", "notice")
  );
}

export function feedTrouble({ feed, feed_age_s }) {
  const words = FEED_TROUBLE[feed];
  return feed === "stale" ? `${words} FOR ${clockText(feed_age_s)}` : words;
}

// Why what a page shows may not be the game's present, if there is a reason.
export function trouble(game) {
  return game.online === false ? "OFFLINE: RECONNECTING" : feedTrouble(game);
}

export function stateTags(state, teams) {
  const fed = state.feed_home_score != null;
  return [
    state.mode === "replay" && tag("Replay", "notice"),
    state.simulated && tag("Simulated match", "notice"),
    state.fixed?.map((what) =>
      tag(what === "situation" ? "Entered by hand" : `Fixed: ${what}`, "fix"),
    ),
    fed &&
      tag(
        `Feed has ${bothSides({ ...state, teams }, (side) => state[`feed_${side}_score`])}`,
        "fix",
      ),
    state.flags.map((flag) => FLAGS[flag] && tag(FLAGS[flag], "warning")),
  ];
}
