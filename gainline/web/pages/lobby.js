// Every game as a card, the most tense first.

import { keyOf } from "./api.js";
import { draw, drawEach, el, svg } from "./dom.js";
import { palette } from "./palette.js";
import { KINDS, LEAGUES, feedTrouble, sidesOf, simulatedTag, tag } from "./words.js";

export function lobby(main) {
  const cards = el("div", "games");
  const none = el(
    "p",
    { class: "empty", hidden: true },
    "No games yet. One appears here with its first event.",
  );
  main.replaceChildren(el("h2", null, "Games, by tension"), cards, none);
  return (games) => {
    none.hidden = games.length > 0;
    const make = (game) => el("a", { class: "card", href: `#${keyOf(game)}` });
    drawEach(cards, games, keyOf, make, (node, game) =>
      draw(node, { ...game, feed_age_s: feedTrouble(game) }, () => card(game)),
    );
  };
}

function card(game) {
  const colours = palette(game.teams);
  const side = (name) =>
    el(
      "div",
      { class: "side", style: { "--side": colours[name] } },
      el("i"),
      el("span", null, game.teams[name].name),
      el("span", null, game[`${name}_score`]),
      el("span", "chance", `${game.percents[name]}%`),
    );
  const { alert } = game;
  return [
    el(
      "header",
      null,
      el("b", null, game.clock),
      feedTrouble(game) && tag(feedTrouble(game), "danger"),
      game.on_air && tag("On air", "good"),
      game.mode === "replay" && tag("Replay", "notice"),
      game.simulated ? tag("Simulated", "notice") : simulatedTag(game),
      tag(LEAGUES[game.league]),
    ),
    el("div", null, sidesOf(game).map(side)),
    history(game, colours),
    el(
      "footer",
      "soft",
      el("span", null, game.situation),
      game.status !== "final" &&
        el(
          "span",
          "tension",
          "Tension",
          el("span", "meter", el("i", { style: { width: `${game.tension * 100}%` } })),
        ),
    ),
    el(
      "p",
      "alert",
      alert
        ? [
            tag(KINDS[alert.kind], alert.severity),
            alert.simulated && tag("Simulated", "notice"),
            alert.text,
          ]
        : el("span", "soft", "No alerts"),
    ),
  ];
}

function history({ chart, played, status }, colours) {
  const reach = status === "final" ? 1 : Math.max(played ?? 1, 0.02);
  const x = (_, at) => (100 * reach * at) / Math.max(chart.length - 1, 1);
  const y = (chance) => 100 - 100 * chance;
  const area = (bound) =>
    d3.area(
      x,
      () => 50,
      (chance) => y(bound(chance, 0.5)),
    )(chart);
  const thin = { fill: "none", "vector-effect": "non-scaling-stroke" };
  return svg(
    "svg",
    {
      viewBox: "0 -2 100 104",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "Win probability so far",
    },
    svg("path", { d: "M0 50H100", stroke: "var(--line)", ...thin }),
    svg("path", { d: area(Math.max), fill: colours.home, opacity: 0.45 }),
    svg("path", { d: area(Math.min), fill: colours.away, opacity: 0.45 }),
    svg("path", {
      class: "history",
      d: d3.line(x, y)(chart),
      stroke: "var(--ink)",
      "stroke-width": 1.6,
      ...thin,
    }),
  );
}
