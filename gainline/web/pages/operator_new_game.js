// The form for a game that no feed has.

import { enterEvent, gamePath, request } from "./api.js";
import { byId, draw, el } from "./dom.js";
import { act, choice, field, form, number } from "./operator_forms.js";
import { LEAGUES } from "./words.js";

async function create(gameKey, info) {
  const exists = await request(gamePath(gameKey)).then(
    () => true,
    (error) => (error.status === 404 ? false : Promise.reject(error)),
  );
  if (exists) throw new Error("a game with that id exists");
  await enterEvent(gameKey, info);
  return gameKey;
}

export function drawNewGame(canEnter, onCreated) {
  const thisSeason = (league) => {
    // A football season is named for the year in which it began.
    const today = new Date();
    return today.getFullYear() - (league !== "nrl" && today.getMonth() < 3);
  };
  const submit = ({ league, game, stage, ...info }) =>
    act("The game is ready", () =>
      create(`${league}/${game}`, {
        type: "game",
        season: thisSeason(league),
        postseason: stage === "postseason",
        ...info,
      }).then(onCreated),
    );
  draw(byId("new-game"), canEnter, () =>
    el(
      "fieldset",
      { disabled: !canEnter },
      el("header", null, el("h2", null, "A game with no feed")),
      form(
        submit,
        choice("League", "league", LEAGUES),
        field("An id", "game", {
          required: true,
          pattern: "[A-Za-z0-9_.\\-]{1,64}",
          placeholder: "week-1",
        }),
        field("Home", "home_team", { required: true }),
        field("Away", "away_team", { required: true }),
        number("Home favoured by", "spread", { step: "any" }),
        choice("Stage", "stage", { regular: "Regular", postseason: "Play-off" }),
        el("button", null, "Create"),
      ),
    ),
  );
}
