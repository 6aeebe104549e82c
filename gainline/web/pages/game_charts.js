// The charts that run the length of a game: win probability, the scoreline and momentum.

import { keyPlays } from "./key_plays.js";
import { ACCENT, INK, LINE, chart, empty, heading, headline } from "./parts.js";
import { bothSides, signed, simulatedTag, tag } from "./words.js";

const homeChance = ({ win_probability: chances }) => chances.home + chances.tie / 2;
const margin = ({ state }) => state.home_score - state.away_score;

// Marks on the game's time axis. A click picks the nearest play.
function timeChart({ game, steps, now, isPresent, pick, width }, height, y, marks) {
  const names = game.isRugby ? ["1st half", "2nd half"] : ["Q1", "Q2", "Q3", "Q4"];
  const end = Math.max(1, steps.at(-1)?.at ?? 0);
  const middles = names.map((_, at) => (at + 0.5) / names.length);
  const overtime = end > 1.02 ? [(1 + end) / 2] : [];
  const label = (_, at) => names[at] ?? (game.isRugby ? "ET" : "OT");
  const drawn = chart(width, height, {
    x: {
      domain: [0, end],
      ticks: [...middles, ...overtime],
      tickFormat: label,
      tickSize: 0,
      tickPadding: 8,
      label: null,
    },
    y: { label: null, tickSize: 0, ticks: 5, ...y },
    marks: [
      Plot.ruleX(
        d3.range(names.length + 1).map((at) => at / names.length),
        { stroke: LINE },
      ),
      isPresent ? null : Plot.ruleX([now.at], { stroke: ACCENT, strokeWidth: 1.5 }),
      marks,
    ],
  });
  drawn.classList.add("pickable");
  drawn.addEventListener("click", (event) => {
    const at = drawn.scale("x").invert(d3.pointer(event, drawn)[0]);
    pick(d3.least(steps, (step) => Math.abs(step.at - at))?.state.play ?? null);
  });
  return drawn;
}

function sided({ teams, colours }, steps, value, level) {
  const name = (side, frameAnchor) =>
    Plot.text([teams[side].code], {
      frameAnchor,
      dx: 8,
      dy: side === "home" ? 4 : -4,
      fill: colours[side],
      fontWeight: 700,
      fontSize: 13,
    });
  return [
    Plot.differenceY(steps, {
      x: "at",
      y1: level,
      y2: value,
      positiveFill: colours.home,
      negativeFill: colours.away,
      fillOpacity: 0.35,
      stroke: INK,
      strokeWidth: 1.8,
    }),
    Plot.ruleY([level], { stroke: "currentColor", strokeOpacity: 0.5 }),
    name("home", "top-left"),
    name("away", "bottom-left"),
  ];
}

export function winPanel(view) {
  const { steps, now } = view;
  const keys = keyPlays(steps);
  const spot = { x: "at", y: homeChance };
  const y = {
    domain: [0, 1],
    ticks: [0, 0.25, 0.5, 0.75, 1],
    tickFormat: (chance) => `${100 * Math.max(chance, 1 - chance)}%`,
    grid: true,
  };
  return [
    heading("Win probability", simulatedTag(now.win_probability)),
    timeChart(view, 300, y, [
      sided(view, steps, homeChance, 0.5),
      Plot.dot(steps.slice(-1), { ...spot, r: 4.5, fill: ACCENT }),
      Plot.dot(keys, { ...spot, r: 9, fill: INK }),
      Plot.text(keys, { ...spot, text: (_, at) => String(at + 1), fill: "#000", fontWeight: 800 }),
    ]),
  ];
}

export function scorelinePanel(view) {
  const { teams, colours, now } = view;
  const steps = view.steps.filter((step) => step.scoreline);
  const line = now.scoreline;
  if (!line) return [heading("Scoreline"), empty("No forecast yet.")];
  const lead = (points) =>
    points ? `${teams[points > 0 ? "home" : "away"].code} by ${Math.abs(points)}` : "level";
  const reach =
    Math.max(
      12,
      ...steps.flatMap((step) => [step.scoreline.q90, -step.scoreline.q10, Math.abs(margin(step))]),
    ) + 3;
  const name = (side, frameAnchor) =>
    Plot.text([`${teams[side].code} ahead`], {
      frameAnchor,
      dx: 8,
      fill: colours[side],
      fontWeight: 700,
      fontSize: 13,
    });
  return [
    heading(
      "Final scoreline",
      line.effectively_over && tag("Effectively over", "warning"),
      simulatedTag(line),
    ),
    headline(
      bothSides(view.game, (side) => Math.round(line[`${side}_expected`])),
      line.q10 < line.q90 &&
        `80% between ${lead(line.q10)} and ${lead(line.q90)} · dashed: the margin at the time`,
    ),
    timeChart(view, 190, { domain: [-reach, reach], tickFormat: Math.abs, grid: true }, [
      Plot.ruleY([0], { stroke: "currentColor", strokeOpacity: 0.5 }),
      Plot.areaY(steps, {
        x: "at",
        y1: (step) => step.scoreline.q10,
        y2: (step) => step.scoreline.q90,
        fill: ACCENT,
        fillOpacity: 0.14,
      }),
      Plot.line(steps, {
        x: "at",
        y: margin,
        curve: "step-after",
        stroke: INK,
        strokeDasharray: "3 3",
      }),
      Plot.line(steps, {
        x: "at",
        y: (step) => step.scoreline.mean,
        stroke: ACCENT,
        strokeWidth: 2,
      }),
      name("home", "top-left"),
      name("away", "bottom-left"),
    ]),
  ];
}

export function momentumPanel(view) {
  const steps = view.steps.filter((step) => step.momentum);
  const latest = view.upTo.findLast((step) => step.momentum)?.momentum;
  if (!latest) return [heading("Momentum"), empty("No plays yet.")];
  const side = latest.match >= 0 ? "home" : "away";
  const reach = Math.max(4, ...steps.map((step) => Math.abs(step.momentum.match))) * 1.15;
  return [
    heading("Momentum", simulatedTag(latest)),
    headline(
      `${view.teams[side].code} ${signed(Math.abs(latest.match), 1)}`,
      "recent points added",
      view.colours[side],
    ),
    timeChart(
      view,
      190,
      { domain: [-reach, reach], tickFormat: Math.abs },
      sided(view, steps, (step) => step.momentum.match, 0),
    ),
  ];
}
