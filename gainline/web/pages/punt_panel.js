// The punt: the forecast before the kick, the ball in flight, or the last one.

import { svg } from "./dom.js";
import { ACCENT, INK, empty, figures, heading, headline } from "./parts.js";
import { pitch } from "./pitch.js";
import { percent, sentence, simulatedTag, tag } from "./words.js";

const FIELD_WIDTH_YD = 53.33;
const END_ZONE_YD = 10;

export function puntAt({ game, now, upTo, isPresent }) {
  if (isPresent && game.puntInAir) return { risk: game.flight, stage: "in the air" };
  const justLanded = isPresent && game.flight && game.flight.seq > now.state.seq;
  if (now.return_risk && !justLanded) return { risk: now.return_risk, stage: "ahead" };
  const earlier = upTo.findLast((step) => game.flights.has(step.state.play));
  const risk = isPresent ? game.flight : earlier && game.flights.get(earlier.state.play);
  return risk ? { risk, stage: "last" } : null;
}

function flight(risk, colours, width) {
  const height = 150;
  const { node, x } = pitch(width, height, { numbers: false });
  const at = (along, across) => ({
    cx: x(along - END_ZONE_YD),
    cy: (across / FIELD_WIDTH_YD) * height,
  });
  const dot = (along, across, look) =>
    along != null && svg("circle", { ...at(along, across), ...look });
  const path = (from, to, look) =>
    svg("path", { d: `M${from.cx} ${from.cy}L${to.cx} ${to.cy}`, "stroke-width": 1.5, ...look });
  const ball = at(risk.ball_x, risk.ball_y);
  const kickers = colours[risk.team === "home" ? "away" : "home"];
  const marks = [
    risk.kick_x != null && path(at(risk.kick_x, risk.kick_y), ball, { stroke: INK }),
    risk.landing_x != null &&
      path(ball, at(risk.landing_x, risk.landing_y), { stroke: ACCENT, "stroke-dasharray": "3 4" }),
    dot(risk.landing_x, risk.landing_y, {
      r: Math.max(x(2 * risk.landing_error_yd) - x(0), 5),
      fill: ACCENT,
      "fill-opacity": 0.2,
      stroke: ACCENT,
    }),
    ...(risk.cover_x ?? []).map((along, index) =>
      dot(along, risk.cover_y[index], { r: 4.5, fill: kickers }),
    ),
    dot(risk.returner_x, risk.returner_y, { r: 6, fill: colours[risk.team], stroke: "#000" }),
    dot(risk.ball_x, risk.ball_y, { class: "ball", r: 3.5, fill: INK }),
  ];
  node.append(...marks.filter(Boolean));
  return node;
}

export function puntPanel({ teams, colours, punt, width }) {
  if (!punt) return [heading("Punt"), empty("The return's risk shows when a punt is likely.")];
  const { risk, stage } = punt;
  const [title, note] = {
    "in the air": ["Punt", tag("In the air", "critical")],
    ahead: ["If they punt", tag("From play-by-play")],
    last: ["Last punt"],
  }[stage];
  return [
    heading(title, note, simulatedTag(risk)),
    headline(
      percent(risk.zero_or_loss),
      `that ${teams[risk.team].code} gain nothing on the return`,
      colours[risk.team],
    ),
    risk.ball_x != null && flight(risk, colours, width),
    figures({
      "Muff or fumble": risk.turnover != null && `${(100 * risk.turnover).toFixed(1)}%`,
      "Median return": risk.q50 != null && `${risk.q50} yd`,
      "Lands at the":
        risk.landing_yard_line != null &&
        (risk.landing_yard_line > 0 ? Math.round(risk.landing_yard_line) : "End zone"),
      Advice: risk.advice && sentence(risk.advice),
    }),
  ];
}
puntPanel.dependsOn = ({ punt, teams }) => [teams, punt?.risk.seq, punt?.stage];
