// One game's panels, as of its present or of a play that the viewer has picked.

import { alertsPanel } from "./alerts_panel.js";
import { decisionPanel } from "./decision_panel.js";
import { draw, el } from "./dom.js";
import { formPanel } from "./form_panel.js";
import { bigPlayPanel, nextPlayPanel } from "./gain_panels.js";
import { momentumPanel, scorelinePanel, winPanel } from "./game_charts.js";
import { keyPlaysPanel } from "./key_plays.js";
import { palette } from "./palette.js";
import { empty } from "./parts.js";
import { possessionAt } from "./possession.js";
import { exTrySetPanel, fieldPanel } from "./possession_panels.js";
import { puntAt, puntPanel } from "./punt_panel.js";
import { scoreBug } from "./score_bug.js";
import { matchName } from "./words.js";

// Charts are redrawn no more often than this, however fast a replay runs.
const REDRAW_MS = 120;
// Each panel's id, its columns of twelve on a desktop and on a tablet, and what draws it.
const PANELS = [
  ["win", 8, 12, winPanel],
  ["key-plays", 4, 6, keyPlaysPanel],
  ["decision", 4, 6, decisionPanel],
  ["field", 8, 12, fieldPanel],
  ["ex-try-set", 4, 6, exTrySetPanel],
  ["big-play", 4, 6, bigPlayPanel],
  ["next-play", 4, 6, nextPlayPanel],
  ["momentum", 4, 6, momentumPanel],
  ["scoreline", 8, 12, scorelinePanel],
  ["punt", 4, 12, puntPanel],
  ["alerts", 4, 6, alertsPanel],
  ["form", 4, 6, formPanel],
];
const NO_TACKLES =
  "The set, exTrySet, momentum and advice appear once a feed or the operator gives tackles.";
const NEED_TACKLES = new Set([
  "decision",
  "field",
  "ex-try-set",
  "big-play",
  "next-play",
  "momentum",
]);

export function gamePage(main, game) {
  const bug = el("section", { id: "bug", class: "bug" });
  const nodes = PANELS.map(([id, span, tabletSpan]) =>
    el("section", { id, class: "panel", style: { "--span": span, "--tablet-span": tabletSpan } }),
  );
  const noTackles = el("p", { id: "no-tackles", class: "soft" }, NO_TACKLES);
  const grid = el("div", "panels", bug, nodes, noTackles);
  const waiting = empty("Nothing has arrived for this game yet.");
  main.replaceChildren(grid, waiting);
  let picked = null;
  let timer = null;
  let drawnMs = 0;

  function pick(play) {
    picked = play;
    drawAll();
  }

  function viewNow() {
    const steps = game.timeline;
    const at = steps.findIndex((step) => picked !== null && step.state.play === picked);
    const upTo = at < 0 ? steps : steps.slice(0, at + 1);
    const now = at < 0 ? game.present : steps[at];
    const { teams } = game;
    const view = {
      game,
      teams,
      steps,
      upTo,
      now,
      pick,
      isPresent: at < 0,
      colours: palette(teams),
    };
    return { ...view, possession: possessionAt(view), punt: puntAt(view) };
  }

  function arrange({ steps, punt }) {
    const lacksTackles = game.isRugby && !steps.some((step) => step.ex_try_set);
    for (const node of nodes) {
      node.hidden = node.id === "punt" ? game.isRugby : lacksTackles && NEED_TACKLES.has(node.id);
    }
    noTackles.hidden = !lacksTackles;
    grid.classList.toggle("rugby", game.isRugby);
    grid.classList.toggle("no-tackles", lacksTackles);
    grid.classList.toggle("punting", punt?.stage === "in the air" && game.puntHasHung);
  }

  function drawAll() {
    drawnMs = performance.now();
    grid.hidden = !game.present.win_probability;
    waiting.hidden = !grid.hidden || game.online === null;
    if (grid.hidden) return;
    document.title = `${matchName(game)} · Gainline`;
    const view = viewNow();
    const common = [game.edition, picked];
    draw(bug, common, () => scoreBug(view));
    arrange(view);
    const widths = nodes.map(
      (node) => node.clientWidth - 2 * parseFloat(getComputedStyle(node).paddingLeft),
    );
    PANELS.forEach(([, , , panel], at) => {
      if (nodes[at].hidden) return;
      const facts = panel.dependsOn?.(view) ?? common;
      draw(nodes[at], [widths[at], facts], () => panel({ ...view, width: widths[at] }));
    });
  }

  function redraw() {
    timer ??= setTimeout(
      () => {
        timer = null;
        drawAll();
      },
      drawnMs + REDRAW_MS - performance.now(),
    );
  }

  addEventListener("resize", redraw);
  drawAll();
  return {
    redraw,
    close() {
      clearTimeout(timer);
      removeEventListener("resize", redraw);
    },
  };
}
