// A field's markings, in a drawing as wide as the page gives it.

import { svg } from "./dom.js";

const CHALK = "#ffffff";

// `x` maps distance along the field, where the goal lines are 0 and 100, to the drawing.
export function pitch(width, height, { ends = [], numbers = true } = {}) {
  const x = (along) => ((along + 8) * width) / 116;
  const stripe = (at) =>
    svg("rect", {
      x: x(at * 10),
      width: x(10) - x(0) + 0.5,
      height,
      fill: at % 2 ? "#12301f" : "#153824",
    });
  const line = (at) =>
    svg("path", { d: `M${x(at * 10)} 0V${height}`, stroke: CHALK, opacity: at % 5 ? 0.16 : 0.45 });
  const number = (at) =>
    svg(
      "text",
      {
        x: x(at * 10),
        y: height - 8,
        fill: CHALK,
        opacity: 0.5,
        "font-size": 12,
        "text-anchor": "middle",
      },
      10 * Math.min(at, 10 - at),
    );
  const end = ({ code, color }, at) => {
    const middle = x(at ? 104 : -4);
    const turn = `rotate(${at ? 90 : -90} ${middle} ${height / 2})`;
    const font = {
      "font-size": Math.min(width / 30, 20),
      "text-anchor": "middle",
      "dominant-baseline": "central",
      "letter-spacing": 3,
    };
    return [
      svg("rect", { x: x(at ? 100 : -8), width: x(0), height, fill: color, opacity: 0.75 }),
      svg("text", { x: middle, y: height / 2, transform: turn, fill: CHALK, ...font }, code),
    ];
  };
  const upTo = (count) => [...Array(count).keys()];
  const node = svg(
    "svg",
    { class: "field", viewBox: `0 0 ${width} ${height}`, role: "img" },
    svg("rect", { width, height, fill: "#0e2418" }),
    upTo(10).map(stripe),
    ends.map(end),
    upTo(11).map(line),
    numbers && upTo(10).slice(1).map(number),
  );
  return { node, x };
}
