// Distances as distributions: the possession's biggest play in its forecast, and the next run.

import { ACCENT, INK, chart, empty, figures, heading, headline } from "./parts.js";
import { percent, signed, simulatedTag, tag } from "./words.js";

const BIG_PERCENTILE = 95;
const LEVELS = [10, 25, 50, 75, 90];

// Updates give five quantiles, so each bar is the band between two, with its chance as its area.
export function distribution(forecast, { width, height, colour, unit, actual = null }) {
  const edges = LEVELS.map((level) => forecast[`q${level}`]);
  const bands = new Map();
  d3.pairs(edges).forEach(([from, to], at) => {
    for (let yard = from; yard < Math.max(to, from + 1); yard += 1) {
      bands.set(
        yard,
        (bands.get(yard) ?? 0) + (LEVELS[at + 1] - LEVELS[at]) / Math.max(to - from, 1),
      );
    }
  });
  const reach = [Math.min(edges[0], actual ?? 0, 0) - 2, Math.max(edges[4], actual ?? 0, 10) + 3];
  const top = 1.35 * Math.max(...bands.values());
  const inner = ([yard]) =>
    yard >= forecast.q25 && yard < Math.max(forecast.q75, forecast.q25 + 1) ? 0.9 : 0.45;
  return chart(width, height, {
    marginLeft: 12,
    x: {
      domain: reach,
      ticks: 6,
      tickFormat: (value) => `${value}${value ? "" : ` ${unit}`}`,
      tickSize: 3,
      label: null,
    },
    y: { domain: [0, top], axis: null },
    opacity: { type: "identity" },
    marks: [
      Plot.rectY([...bands], {
        x1: ([yard]) => yard,
        x2: ([yard]) => yard + 1,
        y: ([, mass]) => mass,
        fill: colour,
        fillOpacity: inner,
        shapeRendering: "crispEdges",
      }),
      Plot.ruleY([0], { stroke: "currentColor" }),
      Plot.ruleX([forecast.q50], { y1: 0, y2: top * 0.82, stroke: INK, strokeDasharray: "3 3" }),
      Plot.text([forecast.q50], {
        x: Plot.identity,
        y: top * 0.9,
        text: () => "median",
        fill: "currentColor",
      }),
      actual === null
        ? null
        : Plot.ruleX([actual], { y1: 0, y2: top, stroke: ACCENT, strokeWidth: 3 }),
      actual === null ? null : Plot.dot([actual], { x: Plot.identity, y: top, r: 5, fill: ACCENT }),
    ],
  });
}

export function bigPlayPanel({ game, upTo, teams, colours, possession, width }) {
  const ranked = ([before, play]) => before.gain?.q50 != null && play.gain?.last_percentile != null;
  const best = d3.greatest(
    possession?.plays.filter(ranked) ?? [],
    ([, play]) => play.gain.last_percentile,
  );
  const [before, play] = best ?? d3.pairs(upTo).findLast(ranked) ?? [];
  if (!play) return [heading("Big play"), empty("No carry to rank yet.")];
  const { last_percentile: percentile, last_yards: yards, last_metres: metres } = play.gain;
  const [actual, unit] = game.isRugby ? [Math.round(metres), "m"] : [yards, "yd"];
  const { team } = before.gain;
  const rank = `beats ${percent(percentile / 100)} of plays from there`;
  return [
    heading(
      best ? `Best play of the ${game.isRugby ? "set" : "drive"}` : "Last play",
      percentile >= BIG_PERCENTILE && tag("Big play", "good"),
      simulatedTag(play.gain),
    ),
    headline(
      `${actual} ${unit}`,
      `${teams[team].code}, ${play.state.shown.play_clock} · ${rank}`,
      colours[team],
    ),
    distribution(before.gain, { width, height: 170, colour: colours[team], unit, actual }),
  ];
}

export function nextPlayPanel({ game, teams, colours, now, upTo, width }) {
  const [title, signal, unit] = game.isRugby
    ? ["The next carry", "gain", "m"]
    : ["A run from here", "run_forecast", "yd"];
  const step =
    now[signal]?.mean != null ? now : upTo.findLast((each) => each[signal]?.mean != null);
  if (!step)
    return [heading(title), empty(game.isRugby ? "No carry yet." : "No snap from scrimmage yet.")];
  const forecast = step[signal];
  const known = (chance) => (chance == null ? null : percent(chance));
  return [
    heading(
      step === now ? title : "Last forecast",
      step !== now && tag(step.state.shown.situation),
      simulatedTag(forecast),
    ),
    headline(
      `${signed(forecast.mean, 1).replace("+", "")} ${unit}`,
      `for ${teams[forecast.team].code} · 80% from ${forecast.q10} to ${forecast.q90}`,
      colours[forecast.team],
    ),
    distribution(forecast, { width, height: 105, colour: colours[forecast.team], unit }),
    figures({
      Loss: known(forecast.loss),
      "First down": known(forecast.first_down),
      "10 or more": known(forecast.ten_or_more),
      Touchdown: known(forecast.touchdown),
      Try: game.isRugby && known(step.ex_try_set?.next_play),
    }),
  ];
}
