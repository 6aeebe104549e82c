// The tablet's page: one game, at arm's length.

import { follow, repeat } from "./api.js";
import { allowChimes, canChime, chime } from "./chime.js";
import { byId, draw, el } from "./dom.js";
import { Game } from "./game.js";
import { drawAlerts } from "./tablet_alerts.js";
import { sendAcknowledgements } from "./tablet_inbox.js";
import { saveSettings, settings, settingsDialog } from "./tablet_settings.js";
import { painted, sidesOf, simulatedTag, stateTags, trouble } from "./words.js";

const TICK_MS = 250;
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
  const { state, win_probability: chances } = game.present;
  draw(byId("board"), [following, game.edition], board);
  draw(
    byId("tags"),
    [following, game.edition],
    () => state && [stateTags(state, game.teams), simulatedTag(chances)],
  );
  const alertCount = drawAlerts(byId("alerts"), game, redraw);
  const idle = !settings.game
    ? "Choose a game in Settings."
    : warning
      ? "Alerts cannot arrive just now."
      : state
        ? "No alerts just now."
        : "Waiting for this game.";
  draw(byId("quiet"), [alertCount, idle], () => !alertCount && idle);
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
