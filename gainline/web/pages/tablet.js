// Alerts for one game, at arm's length.

import { follow, repeat } from "./api.js";
import { allowChimes, canChime, chime } from "./chime.js";
import { byId, draw, drawEach, el } from "./dom.js";
import { Game } from "./game.js";
import { entryFor, note, sendAcknowledgements } from "./tablet_inbox.js";
import { saveSettings, settings, settingsDialog, wants } from "./tablet_settings.js";
import { KINDS, painted, sidesOf, stateTags, tag, trouble } from "./words.js";

const TICK_MS = 250;
// Whoever saw an alert may still be acting on it, so its withdrawal shows for this long.
const WITHDRAWAL_MS = 30_000;
const URGENCY = ["info", "notable", "critical"];
let game = new Game();
let following = "";
let stop = () => {};
let wasTroubled = false;

function followChosen() {
  const wanted = JSON.stringify([settings.game, settings.device]);
  if (settings.game && wanted !== following) {
    stop();
    [following, game] = [wanted, new Game()];
    stop = follow(settings.game, game, { view: "alerts", device: settings.device }, redraw);
  }
  redraw();
}

const stands = (alert) => !alert.withdrawn && !alert.ended && game.secondsLeft(alert) > 0;

function alertsToShow() {
  const shown = [];
  let loudest = -1;
  for (const alert of game.newestAlertsFirst) {
    const entry = entryFor(alert);
    if (wants(alert) && stands(alert)) {
      if (!entry || entry.withdrawnMs) {
        note(alert, { withdrawnMs: null, acknowledgedBy: null, sent: false });
        loudest = Math.max(loudest, URGENCY.indexOf(alert.severity));
      }
      shown.push(alert);
    } else if (alert.withdrawn && entry) {
      if (!entry.withdrawnMs) {
        note(alert, { withdrawnMs: Date.now() });
        loudest = Math.max(loudest, 0);
      }
      if (Date.now() - entryFor(alert).withdrawnMs < WITHDRAWAL_MS) shown.push(alert);
    }
  }
  if (loudest >= 0 && settings.sound) chime(URGENCY[loudest]);
  return shown;
}

function acknowledge(alert) {
  note(alert, { acknowledgedBy: settings.device });
  sendAcknowledgements().then(redraw, redraw);
  redraw();
}

function drawAlert(node, alert) {
  const { acknowledgedBy: seen, sent } = entryFor(alert);
  node.className = `alert ${alert.withdrawn ? "withdrawn" : seen ? "seen" : alert.severity}`;
  draw(node, [alert.seq, seen, sent], () => [
    el(
      "h3",
      null,
      alert.withdrawn ? "Withdrawn: corrected" : KINDS[alert.kind],
      alert.simulated && tag("Simulated"),
    ),
    el("p", null, alert.text),
    !alert.withdrawn && [
      el(
        "button",
        { disabled: Boolean(seen), onclick: () => acknowledge(alert) },
        !seen ? "Got it" : sent ? "Seen ✓" : "Sending…",
      ),
      el("i", "left"),
    ],
  ]);
  node
    .querySelector(".left")
    ?.style.setProperty(
      "transform",
      `scaleX(${Math.min(game.secondsLeft(alert) / alert.ttl_s, 1)})`,
    );
}

function board() {
  const { state, win_probability: chances } = game.present;
  if (!chances) return null;
  const side = (name) =>
    el(
      "div",
      { class: `side ${name}`, style: painted(game.teams[name].color) },
      el("span", null, game.teams[name].code),
      el("span", "score", state[`${name}_score`]),
      el("span", "chance", `${chances.shown[name]}% to win`),
    );
  const tie = chances.shown.tie > 0 && `${game.isRugby ? "Draw" : "Tie"} ${chances.shown.tie}%`;
  return [
    sidesOf(game).map(side),
    el(
      "div",
      "now",
      [state.shown.clock, state.shown.situation, tie].map(
        (words) => words && el("span", null, words),
      ),
    ),
  ];
}

function redraw() {
  const warning = trouble(game);
  if (warning && !wasTroubled && settings.sound) chime("trouble");
  wasTroubled = Boolean(warning);
  draw(byId("trouble"), [warning], () => warning);
  document.body.classList.toggle("troubled", wasTroubled);
  const { state } = game.present;
  draw(byId("board"), [following, game.edition], board);
  draw(byId("tags"), [following, game.edition], () => state && stateTags(state, game.teams));
  const alerts = alertsToShow();
  drawEach(
    byId("alerts"),
    alerts,
    (alert) => `${alert.run} ${alert.id}`,
    () => el("li"),
    drawAlert,
  );
  const idle = !settings.game
    ? "Choose a game in Settings."
    : warning
      ? "Alerts cannot arrive just now."
      : state
        ? "No alerts just now."
        : "Waiting for this game.";
  draw(byId("quiet"), [alerts.length, idle], () => !alerts.length && idle);
  const filters = [
    settings.side && `${game.teams?.[settings.side].code ?? settings.side} only`,
    settings.muted.length && `${settings.muted.length} muted`,
  ];
  byId("status").textContent = [settings.device, ...filters].filter(Boolean).join(" · ");
  const isLocked = settings.sound && !canChime();
  draw(byId("sound"), [isLocked, settings.sound], () =>
    isLocked ? "Tap for sound" : settings.sound ? "Sound on" : "Sound off",
  );
  byId("sound").classList.toggle("locked", isLocked);
}

function stayAwake() {
  // Browsers offer this only over HTTPS or on this machine.
  if (!document.hidden) navigator.wakeLock?.request().catch(() => {});
}

byId("sound").onclick = ({ target }) => {
  settings.sound = target.classList.contains("locked") || !settings.sound;
  saveSettings();
  allowChimes().then(() => settings.sound && chime("info"));
};
addEventListener("click", allowChimes);
document.addEventListener("visibilitychange", () => (stayAwake(), redraw()));
stayAwake();
settingsDialog(followChosen);
followChosen();
setInterval(redraw, TICK_MS);
repeat(2000, sendAcknowledgements);
