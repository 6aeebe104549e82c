// What this tablet has done with each alert. It outlasts a reload, so none sounds twice.

import { gamePath, request } from "./api.js";
import { remembered } from "./remembered.js";

const KEPT = 400;
const [memory, save] = remembered("gainline-inbox", { entries: {} });
let isSending = false;

// One that is raised again is new to the tablet.
const nameOf = (alert) =>
  JSON.stringify([alert.league, alert.game, alert.run, alert.id, alert.shown.raising]);

export const entryFor = (alert) => memory.entries[nameOf(alert)];

export function note(alert, facts) {
  memory.entries[nameOf(alert)] = { ...entryFor(alert), ...facts };
  for (const name of Object.keys(memory.entries).slice(0, -KEPT)) delete memory.entries[name];
  save();
}

// One made while offline is sent when the link is back.
export async function sendAcknowledgements() {
  if (isSending) return;
  isSending = true;
  try {
    for (const [name, entry] of Object.entries(memory.entries)) {
      if (!entry.acknowledgedBy || entry.sent) continue;
      const [league, game, run, id, raising] = JSON.parse(name);
      await request(`${gamePath(`${league}/${game}`)}/acknowledgements`, "POST", {
        id,
        run,
        raising,
        device: entry.acknowledgedBy,
      }).catch((error) => {
        if (error.status !== 404) throw error;
      });
      memory.entries[name].sent = true;
      save();
    }
  } finally {
    isSending = false;
  }
}
