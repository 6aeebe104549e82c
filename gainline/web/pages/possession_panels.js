// The drive or set: on the field, and as exTrySet against its average.

import { el, svg } from "./dom.js";
import { ACCENT, INK, chart, empty, heading, headline } from "./parts.js";
import { pitch } from "./pitch.js";
import { percent, simulatedTag, tag } from "./words.js";

const FIELD_HEIGHT = 250;
const PITCH_WIDTH_M = 70;

const nothing = () => empty("Nobody has had the ball yet.");

export function fieldPanel({ game, teams, colours, possession, width }) {
  const what = game.isRugby ? "set" : "drive";
  if (!possession) return [heading(`The ${what}`), nothing()];
  const { team, spots, result, isOver } = possession;
  const { node, x } = pitch(width, FIELD_HEIGHT, {
    ends: [teams[team], teams[team === "home" ? "away" : "home"]],
  });
  // Football's feeds give no place across the field, so each snap takes the next lane down.
  const lane = Math.min(34, (FIELD_HEIGHT - 64) / Math.max(spots.length - 1, 1));
  const top = (FIELD_HEIGHT - 14 - lane * (spots.length - 1)) / 2;
  const y = (spot, at) =>
    spot.across == null
      ? top + lane * at
      : 16 + (spot.across / PITCH_WIDTH_M) * (FIELD_HEIGHT - 44);
  const points = spots.map((spot, at) => [x(spot.along), y(spot, at)]);
  const path = result?.reachesLine ? [...points, [x(102), points.at(-1)[1]]] : points;
  const { state } = spots.at(-1).step;
  const upright = (along, stroke) =>
    svg("path", { d: `M${x(along)} 0V${FIELD_HEIGHT}`, stroke, "stroke-width": 2.5 });
  const marker = ([cx, cy], at) => {
    const isLast = at === spots.length - 1;
    const centred = { x: cx, y: cy, "text-anchor": "middle", "dominant-baseline": "central" };
    return [
      svg("circle", {
        cx,
        cy,
        r: isLast ? 14 : 11,
        fill: isLast ? INK : colours[team],
        stroke: "#0a1a11",
        "stroke-width": 2,
      }),
      svg("text", { ...centred, "font-size": isLast ? 11 : 9, fill: "#000" }, spots[at].label),
    ];
  };
  node.append(
    ...[
      !isOver &&
        state.distance != null && [
          upright(spots.at(-1).along, "#5aa9ff"),
          upright(spots.at(-1).along + state.distance, "#ffd83d"),
        ],
      svg("path", {
        d: d3.line()(path),
        fill: "none",
        stroke: colours[team],
        "stroke-width": 4,
        "stroke-linejoin": "round",
        "stroke-linecap": "round",
      }),
      points.map(marker),
    ]
      .flat(2)
      .filter(Boolean),
  );
  const gained = Math.round((result?.reachesLine ? 100 : spots.at(-1).along) - spots[0].along);
  return [
    heading(
      `${teams[team].code}: ${isOver ? "last" : "this"} ${what}`,
      result && tag(result.words, "good"),
      el("span", "soft", `${gained} ${game.isRugby ? "m" : "yd"} gained`),
    ),
    node,
  ];
}

export function exTrySetPanel({ game, teams, colours, possession, width }) {
  const spots = possession?.spots.filter(({ step }) => step.ex_try_set) ?? [];
  if (!spots.length) return [heading("exTrySet"), nothing()];
  const { team, isOver } = possession;
  const { ex_try_set: last } = spots.at(-1).step;
  const value = ({ step }) => step.ex_try_set.value;
  const average = (spot) =>
    spot.step.momentum?.set == null ? NaN : value(spot) - spot.step.momentum.set;
  const x = (_, at) => at;
  const top = Math.min(
    1,
    1.2 * Math.max(0.2, ...spots.map(value), ...spots.map(average).filter(Number.isFinite)),
  );
  const usual = average(spots.at(-1));
  const against = Number.isNaN(usual)
    ? ""
    : ` · usually ${percent(Math.max(usual, 0.001))} (marked)`;
  const goal = `${teams[team].code} ${game.isRugby ? "try" : "touchdown"}`;
  return [
    heading(`exTrySet by ${game.isRugby ? "tackle" : "down"}`, simulatedTag(last)),
    headline(
      percent(last.value),
      `${goal}${isOver ? ", before the last play" : ""}${against}`,
      colours[team],
    ),
    chart(width, 170, {
      x: {
        type: "band",
        domain: d3.range(Math.max(spots.length, 6)),
        tickFormat: (at) => spots[at]?.label ?? "",
        tickSize: 0,
        label: null,
        padding: 0.25,
      },
      y: { domain: [0, top], tickFormat: "%", ticks: 4, tickSize: 0, label: null, grid: true },
      marks: [
        Plot.barY(spots, { x, y: value, fill: colours[team], fillOpacity: 0.85, ry2: 3 }),
        Plot.tickY(spots, { x, y: average, stroke: ACCENT, strokeWidth: 2.5 }),
      ],
    }),
  ];
}
