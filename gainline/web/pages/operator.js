// The operator's desk.

import { follow, gamePath, keyOf, repeat, request } from "./api.js";
import { byId, draw, el } from "./dom.js";
import { Game } from "./game.js";
import { drawFixes, drawNewGame } from "./operator_fixes.js";
import { act } from "./operator_forms.js";
import { outputsPanel } from "./operator_outputs.js";
import { tacklePad } from "./operator_tackles.js";
import { KINDS, LEAGUES, matchName, stateTags, tag, trouble } from "./words.js";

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

const enterIn = (gameKey) => (event) => request(`${gamePath(gameKey)}/events`, "POST", event);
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

async function create(gameKey, info) {
  const exists = await request(gamePath(gameKey)).then(
    () => true,
    (error) => (error.status === 404 ? false : Promise.reject(error)),
  );
  if (exists) throw new Error("a game with that id exists");
  await enterIn(gameKey)(info);
  choose(gameKey);
}

function summary() {
  const { state, win_probability: chances } = game.present;
  if (!chances) return null;
  const { home, away } = game.teams;
  return [
    el("b", null, `${away.code} ${state.away_score}, ${home.code} ${state.home_score}`),
    el("span", null, `${state.shown.clock} ${state.shown.situation}`),
    el("span", "soft", `${away.code} ${chances.shown.away}%, ${home.code} ${chances.shown.home}%`),
    el("span", "tags", stateTags(state, game.teams), FEEDS[game.feed] && tag(FEEDS[game.feed])),
  ];
}

function alertsSeen() {
  const devices = audience?.devices ?? [];
  const item = (alert) => {
    const seenBy = audience?.acknowledged[alert.id] ?? [];
    const waiting = alert.withdrawn ? [] : devices.filter((device) => !seenBy.includes(device));
    return el(
      "li",
      null,
      el(alert.withdrawn ? "s" : "span", null, `${KINDS[alert.kind]}: ${alert.text}`),
      el(
        "div",
        "tags",
        seenBy.map((device) => tag(`✓ ${device}`, "good")),
        waiting.length > 0 && el("span", "soft", `Not seen by ${waiting.join(", ")}`),
      ),
    );
  };
  return [
    el(
      "p",
      "soft",
      devices.length ? `Connected: ${devices.join(", ")}` : "No tablet is following this game.",
    ),
    el("ol", null, game.newestAlertsFirst.map(item)),
  ];
}

function drawChoice() {
  const options = games
    .map((each) => [keyOf(each), `${LEAGUES[each.league]}: ${matchName(each)} (${each.game})`])
    .sort();
  draw(byId("game"), [options, key], () =>
    options.map(([value, words]) => el("option", { value, selected: value === key }, words)),
  );
  const isOnAir = Boolean(desk.on_air) && keyOf(desk.on_air) === key;
  draw(byId("on-air"), isOnAir, () => (isOnAir ? "On air: take it off" : "Put on air"));
  byId("on-air").setAttribute("aria-pressed", isOnAir);
  byId("on-air").disabled = !key;
}

function redraw() {
  const warning = failure ?? trouble(game);
  draw(byId("trouble"), [warning], () => warning);
  if (!desk) return;
  const canEnter = desk.can_enter_events;
  byId("read-only").hidden = canEnter;
  drawChoice();
  draw(byId("summary"), [key, game.edition, game.feed], summary);
  draw(
    byId("audience"),
    [key, audience, [...game.alerts.values()].map((alert) => alert.seq)],
    alertsSeen,
  );
  drawOutputs(desk);
  drawFixes(key, game, canEnter, enterIn(key));
  drawNewGame(canEnter, create);
  const hasPad = canEnter && game.isRugby && Boolean(game.present.state);
  byId("tackles").hidden = !hasPad;
  draw(
    byId("tackles"),
    [key, game.run, hasPad],
    () => (pad = hasPad && tacklePad(key, game, enterIn(key))).node,
  );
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
byId("pair").onsubmit = (event) => {
  event.preventDefault();
  const { address } = event.target.elements;
  act("Scan it with the tablet's camera", async () => {
    const pairing = await request(
      `/api/desk/pairing?${new URLSearchParams({ address: address.value })}`,
    );
    address.value = pairing.address;
    byId("pairing").replaceChildren(
      el("img", { src: pairing.qr_code, alt: "QR code" }),
      el("a", { class: "soft", href: pairing.link }, pairing.link),
    );
  });
};
if (location.hash) choose(location.hash.slice(1));
repeat(
  POLL_MS,
  refresh,
  (error) => ((failure = error.status ? error.message : "OFFLINE: RECONNECTING"), redraw()),
);
setInterval(() => pad && pad.redraw(), 250);
