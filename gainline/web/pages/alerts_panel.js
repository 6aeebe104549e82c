// A game's alerts so far, the newest first.

import { el } from "./dom.js";
import { empty, heading } from "./parts.js";
import { KINDS, tag } from "./words.js";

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
