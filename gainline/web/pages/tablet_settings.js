// What this tablet follows: a game, a side and the kinds of alert.

import { keyOf, repeat, request } from "./api.js";
import { byId, draw, el } from "./dom.js";
import { remembered } from "./remembered.js";
import { KINDS, matchName, sentence } from "./words.js";

export const [settings, saveSettings] = remembered("gainline-tablet", {
  game: null,
  side: null,
  muted: [],
  sound: true,
  device: `Tablet ${Math.floor(100 + 900 * Math.random())}`,
});

export function wants(alert) {
  // The result concerns both sides.
  const concerns =
    !settings.side || !alert.team || alert.team === settings.side || alert.kind === "game_over";
  return concerns && alert.kinds.some((kind) => !settings.muted.includes(kind));
}

export function settingsDialog(onChange) {
  const dialog = byId("settings");
  let games = [];

  function change(values) {
    Object.assign(settings, values);
    saveSettings();
    redraw();
    onChange();
  }

  function choices(id, options) {
    const button = ([words, chosen, values]) =>
      el("button", { "aria-pressed": String(chosen), onclick: () => change(values) }, words);
    draw(byId(id), options, () => (options.length ? options.map(button) : "No games yet."));
  }

  function redraw() {
    const label = (game) =>
      [matchName(game), game.mode === "replay" && " (replay)", game.status === "final" && ", final"]
        .filter(Boolean)
        .join("");
    // Not by tension, which would move a button as a finger came down on it.
    const steady = [...games].sort(
      (a, b) => (a.status === "final") - (b.status === "final") || keyOf(a).localeCompare(keyOf(b)),
    );
    choices(
      "games",
      steady.map((game) => [
        label(game),
        keyOf(game) === settings.game,
        { game: keyOf(game), side: null },
      ]),
    );
    const teams = games.find((game) => keyOf(game) === settings.game)?.teams;
    const sideName = (side) => (side ? (teams?.[side].code ?? sentence(side)) : "Both");
    choices(
      "sides",
      [null, "away", "home"].map((side) => [sideName(side), side === settings.side, { side }]),
    );
    choices(
      "kinds",
      Object.entries(KINDS).map(([kind, words]) => {
        const isOn = !settings.muted.includes(kind);
        return [
          words,
          isOn,
          {
            muted: isOn
              ? [...settings.muted, kind]
              : settings.muted.filter((each) => each !== kind),
          },
        ];
      }),
    );
  }

  function open() {
    byId("device").value = settings.device;
    redraw();
    dialog.showModal();
    const stop = repeat(1500, async () => ((games = await request("/api/games")), redraw()));
    dialog.addEventListener("close", stop, { once: true });
  }

  byId("device").onchange = ({ target }) =>
    change({ device: target.value.trim() || settings.device });
  byId("open-settings").onclick = open;
  byId("close-settings").onclick = () => dialog.close();
  saveSettings();
  if (!settings.game) open();
}
