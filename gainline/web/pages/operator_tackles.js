// A pitch to tap tackles on.

import { draw, el, svg } from "./dom.js";
import { matchClock, periodLengthS } from "./match_clock.js";
import { pitch } from "./pitch.js";
import { remembered } from "./remembered.js";
import { tappedPlays } from "./tapped_plays.js";
import { sentence } from "./words.js";

const [WIDTH, HEIGHT, PITCH_WIDTH_M] = [696, 408, 68];
// For each key: its points, and whether the other side has the ball next.
const KEYS = {
  kick: [0, true],
  error: [0, true],
  handover: [0, true],
  six_again: [0, false],
  penalty: [0, false],
  drop_out: [0, true],
  try: [4, false],
  conversion: [2, false],
  penalty_goal: [2, false],
  field_goal: [1, false],
  twenty_metre_restart: [0, false],
  sin_bin: [0, false],
};
const other = (side) => (side === "home" ? "away" : "home");

export function tacklePad(key, game) {
  const { state } = game.present;
  const [kept, save] = remembered(`gainline-tackles ${key} ${game.run}`, {
    period: state.period ?? 1,
    leftS: state.clock_s ?? periodLengthS(1),
    runningFromMs: null,
    team: state.possession ?? "home",
    attacksRight: "home",
    unsent: [],
    entered: [],
  });
  const clock = matchClock(kept, save);
  const [field, sides, status] = [el("div"), el("div", "line"), el("p", "soft")];
  const taps = tappedPlays(key, game, kept, save, () => node.isConnected);

  function add(kind, fields, points) {
    taps.add({ kind, ...clock.read(), ...fields }, points);
    redraw();
  }

  function tackleAt(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const along = Math.min(Math.max(((event.clientX - box.left) / box.width) * 116 - 8, 0), 100);
    const across = Math.min(Math.max((event.clientY - box.top) / box.height, 0), 1) * PITCH_WIDTH_M;
    const [x, y] = turned(kept.team, along, across);
    add("tackle", { team: kept.team, x: Number(x.toFixed(1)), y: Number(y.toFixed(1)) });
  }

  // Between the picture and a side's own view of the field, in either direction.
  const turned = (side, x, y) =>
    side === kept.attacksRight ? [x, y] : [100 - x, PITCH_WIDTH_M - y];

  function press(kind) {
    const [points, handsOver] = KEYS[kind];
    const { team } = kept;
    if (handsOver) kept.team = other(team);
    add(kind, { team }, points);
  }

  function endPeriod() {
    const { period } = clock.read();
    if (!confirm("End this period?")) return;
    add("period_end", { clock_s: 0 });
    clock.set(period + 1, Infinity, false);
    swapEnds();
  }

  function swapEnds() {
    kept.attacksRight = other(kept.attacksRight);
    save();
  }

  function undo() {
    const play = taps.takeBack();
    if (!play) return;
    kept.team = play.team ?? kept.team;
    if (play.kind === "period_end") {
      clock.set(play.period, 0, false);
      swapEnds();
    }
    save();
    redraw();
  }

  function drawField() {
    const { node: drawn, x } = pitch(WIDTH, HEIGHT, {
      ends: [game.teams[kept.attacksRight], game.teams[other(kept.attacksRight)]],
    });
    const recent = kept.entered.filter((play) => play.kind === "tackle").slice(-6);
    recent.forEach((play, at) => {
      const [along, across] = turned(play.team, play.x, play.y);
      const look = {
        r: 9,
        fill: game.teams[play.team].color,
        stroke: "#fff",
        "stroke-width": 2,
        opacity: (at + 1) / recent.length,
      };
      drawn.append(svg("circle", { cx: x(along), cy: (across / PITCH_WIDTH_M) * HEIGHT, ...look }));
    });
    drawn.addEventListener("click", tackleAt);
    return drawn;
  }

  function redraw() {
    if (!game.teams) return;
    taps.keepUp();
    clock.redraw();
    draw(field, [game.teams, kept.attacksRight, kept.entered.at(-1)?.id], drawField);
    draw(sides, [game.teams, kept.team, kept.attacksRight], () => [
      ["home", "away"].map((side) => {
        const onclick = () => ((kept.team = side), save(), redraw());
        return el(
          "button",
          { "aria-pressed": String(side === kept.team), onclick },
          `${game.teams[side].code} ball ${side === kept.attacksRight ? "→" : "←"}`,
        );
      }),
      el("button", { onclick: swapEnds }, "Swap ends"),
    ]);
    const fed = taps.isBesideFeed();
    for (const button of keys)
      button.disabled =
        fed && (KEYS[button.name]?.[0] > 0 || ["end", "sin_bin"].includes(button.name));
    const last = kept.entered.at(-1);
    status.textContent = [
      last && `Last: ${sentence(last.kind)}${last.team ? `, ${game.teams[last.team].code}` : ""}.`,
      kept.unsent.length && `${kept.unsent.length} still to send.`,
      fed && "The feed keeps the score.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  const keys = [
    ...Object.keys(KEYS).map((kind) =>
      el(
        "button",
        { name: kind, onclick: () => press(kind) },
        kind === "twenty_metre_restart" ? "20 m restart" : sentence(kind),
      ),
    ),
    el("button", { name: "end", onclick: endPeriod }, "End period"),
    el("button", { name: "undo", onclick: undo }, "Undo"),
  ];
  const node = el(
    "div",
    null,
    el(
      "fieldset",
      null,
      el(
        "header",
        null,
        el("h2", null, "Tackles"),
        el("span", "soft", "Tap where each tackle is made. A key applies to the side that is lit."),
      ),
    ),
    el("div", "pad", field, el("div", null, clock.node, sides, el("div", "keys", keys), status)),
  );
  return { node, redraw };
}
