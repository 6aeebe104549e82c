// The tablets, from the desk: pairing one, and which have seen each alert.

import { request } from "./api.js";
import { byId, el } from "./dom.js";
import { act } from "./operator_forms.js";
import { KINDS, tag } from "./words.js";

export function alertsSeen(game, audience) {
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

export function showPairing(event) {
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
}
