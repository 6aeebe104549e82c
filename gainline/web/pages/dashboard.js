// Shows the list of games or one game, from the gateway or from a saved report.

import { follow, repeat, request } from "./api.js";
import { byId } from "./dom.js";
import { Game } from "./game.js";
import { gamePage } from "./game_page.js";
import { lobby } from "./lobby.js";
import { trouble } from "./words.js";

const LIST_EVERY_MS = 700;
const saved = byId("saved") && JSON.parse(byId("saved").textContent);
const warn = (text) => (byId("trouble").textContent = text ?? "");
let leave = () => {};

function showGames() {
  document.title = "Gainline";
  const show = lobby(byId("main"));
  if (saved) {
    show(saved.games);
    return () => {};
  }
  let left = false;
  const stop = repeat(
    LIST_EVERY_MS,
    async () => {
      const games = await request("/api/games");
      if (!left) {
        show(games);
        warn();
      }
    },
    (error) => left || warn(error.status ? error.message : "OFFLINE: RECONNECTING"),
  );
  return () => (left = stop());
}

function showGame(key) {
  const game = new Game();
  const page = gamePage(byId("main"), game);
  if (saved) {
    if (saved.messages[key]) game.take(saved.messages[key]);
    page.redraw();
    return page.close;
  }
  const stop = follow(key, game, {}, () => {
    warn(trouble(game));
    page.redraw();
  });
  return () => {
    stop();
    page.close();
  };
}

function route() {
  leave();
  warn();
  const only = saved?.games.length === 1 && Object.keys(saved.messages)[0];
  const key = location.hash.slice(1) || only;
  leave = key ? showGame(key) : showGames();
}

if (saved) for (const link of document.querySelectorAll("[data-live]")) link.remove();
addEventListener("hashchange", route);
route();
