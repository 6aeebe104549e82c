// The operator's own match clock, since a tapped tackle needs a time and feeds give one a minute.

import { el } from "./dom.js";
import { choice, clock, secondsIn } from "./operator_forms.js";
import { clockText } from "./words.js";

const HALF_S = 2400;
const EXTRA_PERIOD_S = 300;

export const periodLengthS = (period) => (period <= 2 ? HALF_S : EXTRA_PERIOD_S);

// `kept` holds `period`, `leftS` and `runningFromMs`, and `save` stores it.
export function matchClock(kept, save) {
  const leftS = () =>
    Math.max(kept.leftS - (kept.runningFromMs ? (Date.now() - kept.runningFromMs) / 1000 : 0), 0);
  const set = (period, seconds, running) => {
    Object.assign(kept, {
      period,
      leftS: Math.min(seconds, periodLengthS(period)),
      runningFromMs: running ? Date.now() : null,
    });
    save();
  };
  const period = choice("Period", "period", {
    1: "1st half",
    2: "2nd half",
    3: "Extra time 1",
    4: "Extra time 2",
    5: "Extra time 3",
  });
  const time = clock("clock_s");
  const [periodInput, timeInput] = [period.lastChild, time.lastChild];
  periodInput.onchange = () => set(Number(periodInput.value), Infinity, false);
  timeInput.onchange = () =>
    timeInput.value &&
    timeInput.reportValidity() &&
    set(kept.period, secondsIn(timeInput.value), kept.runningFromMs);
  const toggle = el("button", {
    name: "run-clock",
    onclick: () => set(kept.period, leftS(), !kept.runningFromMs),
  });
  return {
    node: el("div", "line", period, time, toggle),
    set,
    read: () => ({ period: kept.period, clock_s: Math.round(leftS()) }),
    redraw() {
      if (document.activeElement !== periodInput) periodInput.value = kept.period;
      if (document.activeElement !== timeInput) timeInput.value = clockText(leftS());
      const words = kept.runningFromMs ? "Stop the clock" : "Start the clock";
      if (toggle.textContent !== words) toggle.textContent = words;
      toggle.classList.toggle("main", !kept.runningFromMs);
    },
  };
}
