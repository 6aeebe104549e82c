// The operator's desk.

import { follow, gamePath, keyOf, repeat, request } from "./api.js";
import { byId, draw, el } from "./dom.js";
import { Game } from "./game.js";
import { drawFixes } from "./operator_fixes.js";
import { act } from "./operator_forms.js";
import { drawNewGame } from "./operator_new_game.js";
import { outputsPanel } from "./operator_outputs.js";
import { alertsSeen, showPairing } from "./operator_tablets.js";
import { tacklePad } from "./operator_tackles.js";
import { LEAGUES, bothSides, matchName, stateTags, tag, trouble } from "./words.js";

const POLL_MS = 700;
const FEEDS = {
  ok: "Feed alive",
  no_heartbeat: "This feed sends no heartbeat",
  by_hand: "By hand",
  ended: "Ended",
};
let [desk, games, audience, failure] = [null, [], null, null];
let [key, game, pad] = ["", new Game(), null];
let stop = () => {};

const drawOutputs = outputsPanel(() => refresh().catch(() => {}));

function choose(chosen) {
  stop();
  [key, game, audience] = [chosen, new Game(), null];
  history.replaceState(null, "", `#${key}`);
  stop = follow(key, game, {}, redraw);
  redraw();
}

async function refresh() {
  const asked = key;
  const seen = game.present.state && request(`${gamePath(key)}/audience`).catch(() => null);
  [desk, games] = await Promise.all([request("/api/desk"), request("/api/games")]);
  const answer = await seen;
  if (asked === key) audience = answer;
  failure = null;
  const first = desk.on_air ?? games[0];
  if (!key && first) choose(keyOf(first));
  redraw();
}

function summary() {
  const { state, win_probability: chances } = game.present;
  if (!chances) return null;
  return [
    el(
      "b",
      null,
      bothSides(game, (side) => state[`${side}_score`]),
    ),
    el("span", null, `${state.shown.clock} ${state.shown.situation}`),
    el(
      "span",
      "soft",
      bothSides(game, (side) => `${chances.shown[side]}%`),
    ),
    el("span", "tags", stateTags(state, game.teams), FEEDS[game.feed] && tag(FEEDS[game.feed])),
  ];
}

function drawChoice() {
  const options = games
    .map((each) => [keyOf(each), `${LEAGUES[each.league]}: ${matchName(each)} (${each.game})`])
    .sort();
  // Otherwise the list would name one game while the buttons acted on another.
  if (key && !games.some((each) => keyOf(each) === key)) options.unshift([key, key]);
  draw(byId("game"), [options, key], () =>
    options.map(([value, words]) => el("option", { value, selected: value === key }, words)),
  );
  const isOnAir = Boolean(desk.on_air) && keyOf(desk.on_air) === key;
  draw(byId("on-air"), isOnAir, () => (isOnAir ? "On air: take it off" : "Put on air"));
  byId("on-air").setAttribute("aria-pressed", isOnAir);
  byId("on-air").disabled = !key;
}

function redraw() {
  const unsaved = desk?.is_saved === false && "THE STORE HAS NOT SAVED YOUR SETTINGS YET";
  const warning = failure ?? [trouble(game), unsaved].filter(Boolean).join(" · ");
  draw(byId("trouble"), [warning], () => warning);
  if (!desk) return;
  const canEnter = desk.can_enter_events;
  byId("read-only").hidden = canEnter;
  drawChoice();
  draw(byId("summary"), [key, game.edition, game.feed], summary);
  draw(byId("audience"), [key, audience, [...game.alerts.values()].map((alert) => alert.seq)], () =>
    alertsSeen(game, audience),
  );
  drawOutputs(desk);
  drawFixes(key, game, canEnter);
  drawNewGame(canEnter, choose);
  const hasPad = canEnter && game.isRugby && Boolean(game.present.state);
  byId("tackles").hidden = !hasPad;
  draw(byId("tackles"), [key, game.run, hasPad], () => (pad = hasPad && tacklePad(key, game)).node);
  if (pad) pad.redraw();
}

byId("game").onchange = ({ target }) => choose(target.value);
byId("on-air").onclick = ({ target }) => {
  const [league, id] = key.split("/");
  const takesOff = target.getAttribute("aria-pressed") === "true";
  const change = () =>
    takesOff
      ? request("/api/desk/on-air", "DELETE")
      : request("/api/desk/on-air", "PUT", { league, game: id });
  act(takesOff ? "Off air" : "On air", change)
    .then(refresh)
    .catch(() => {});
};
byId("pair").onsubmit = showPairing;
if (location.hash) choose(location.hash.slice(1));
repeat(
  POLL_MS,
  refresh,
  (error) => ((failure = error.status ? error.message : "OFFLINE: RECONNECTING"), redraw()),
);
setInterval(() => pad && pad.redraw(), 250);
