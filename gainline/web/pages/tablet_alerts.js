// The tablet's alerts: which of them show and sound, and how each looks.

import { chime } from "./chime.js";
import { draw, drawEach, el } from "./dom.js";
import { entryFor, note, sendAcknowledgements } from "./tablet_inbox.js";
import { settings, wants } from "./tablet_settings.js";
import { KINDS, tag } from "./words.js";

// Whoever saw an alert may still be acting on it, so its withdrawal shows for this long.
const WITHDRAWAL_S = 30;
const URGENCY = ["info", "notable", "critical"];

function alertsToShow(game) {
  const shown = [];
  let loudest = -1;
  for (const alert of game.newestAlertsFirst) {
    const [entry, stands] = [entryFor(alert), game.secondsLeft(alert) > 0];
    if (alert.withdrawn && entry) {
      // After a long sleep, the withdrawal of an alert that has expired is no news.
      if (!stands && game.nowS - alert.times.published_s > WITHDRAWAL_S) continue;
      if (!entry.withdrawnS) {
        note(alert, { withdrawnS: game.nowS });
        loudest = Math.max(loudest, 0);
      }
      if (game.nowS - entryFor(alert).withdrawnS < WITHDRAWAL_S) shown.push(alert);
    } else if (stands && !alert.withdrawn && !alert.ended && wants(alert)) {
      if (!entry) {
        note(alert, {});
        loudest = Math.max(loudest, URGENCY.indexOf(alert.severity));
      }
      shown.push(alert);
    }
  }
  if (loudest >= 0 && settings.sound) chime(URGENCY[loudest]);
  return shown;
}

function card(alert, { acknowledgedBy: seen, sent }, onChange) {
  function onclick() {
    note(alert, { acknowledgedBy: settings.device });
    sendAcknowledgements().then(onChange, onChange);
    onChange();
  }

  const title = alert.withdrawn ? "Withdrawn: corrected" : KINDS[alert.kind];
  const answer = !seen ? "Got it" : sent ? "Seen ✓" : "Sending…";
  return [
    el("h3", null, title, alert.simulated && tag("Simulated")),
    el("p", null, alert.text),
    !alert.withdrawn && [
      el("button", { disabled: Boolean(seen), onclick }, answer),
      el("i", "left"),
    ],
  ];
}

// Returns how many show.
export function drawAlerts(list, game, onChange) {
  function update(node, alert) {
    const entry = entryFor(alert);
    const look = alert.withdrawn ? "withdrawn" : entry.acknowledgedBy ? "seen" : alert.severity;
    node.className = `alert ${look}`;
    draw(node, [alert.seq, entry], () => card(alert, entry, onChange));
    const shareLeft = Math.min(game.secondsLeft(alert) / alert.shown.lasts_s, 1);
    node.querySelector(".left")?.style.setProperty("transform", `scaleX(${shareLeft})`);
  }

  const [alerts, make] = [alertsToShow(game), () => el("li")];
  drawEach(list, alerts, (alert) => `${alert.run} ${alert.id}`, make, update);
  return alerts.length;
}
