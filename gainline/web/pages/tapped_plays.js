// Each tap as an ordinary play, with its order and score, sent in turn until the worker has it.

import { enterEvent } from "./api.js";
import { periodLengthS } from "./match_clock.js";
import { act } from "./operator_forms.js";

// The feeds' bridges order their plays in the same way, so taps fall in among them.
const ORDERS_A_PERIOD = 10_000;
const TAPS_KEPT = 60;
const RETRY_MS = 1000;

// `kept` holds `entered` and `unsent`, and `save` stores it.
export function tappedPlays(key, game, kept, save, isOpen) {
  let isSending = false;
  let checkedEdition = null;

  // Where a feed keeps the score, tapping it in as well would count it twice.
  const fedPlays = () =>
    game.timeline
      .map((step) => step.state)
      .filter(({ play }) => play !== null && !play.startsWith("tap-"));

  function scoreAt(order) {
    const fed = fedPlays();
    const earlier = fed.length
      ? fed.findLast((play) => play.order < order)
      : (kept.entered.at(-1) ?? game.timeline.findLast((step) => step.state.play !== null)?.state);
    return { home_score: earlier?.home_score ?? 0, away_score: earlier?.away_score ?? 0 };
  }

  // A feed reports a try after the taps that followed it, which would take its points away again.
  function followTheFeedsScore() {
    if (checkedEdition === game.edition || !fedPlays().length) return;
    checkedEdition = game.edition;
    for (const play of kept.entered) {
      const score = scoreAt(play.order);
      if (score.home_score === play.home_score && score.away_score === play.away_score) continue;
      queue({ ...Object.assign(play, score) });
    }
  }

  function add(fields, points = 0) {
    const { period, clock_s } = fields;
    const byClock = period * ORDERS_A_PERIOD + periodLengthS(period) - clock_s + 0.7;
    const orders = game.timeline.map((step) => step.state.order ?? 0);
    const order = Math.max(byClock, Math.max(kept.entered.at(-1)?.order ?? 0, ...orders) + 0.001);
    const id = `tap-${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 6)}`;
    const play = { type: "play", id, order, ...scoreAt(order), ...fields };
    if (points) play[`${play.team}_score`] += points;
    kept.entered = [...kept.entered, play].slice(-TAPS_KEPT);
    queue(play);
  }

  function takeBack() {
    const play = kept.entered.pop();
    if (play) queue({ type: "delete", id: play.id });
    return play;
  }

  function queue(event) {
    kept.unsent.push(event);
    save();
  }

  async function sendAll() {
    if (isSending) return;
    isSending = true;
    while (kept.unsent.length && isOpen()) {
      const [event] = kept.unsent;
      const failure = await enterEvent(key, event).then(
        () => null,
        (error) => error,
      );
      if (failure) act("", () => Promise.reject(failure));
      // What was refused outright would be refused for ever.
      if (failure?.status === 400) kept.entered = kept.entered.filter(({ id }) => id !== event.id);
      if (!failure || failure.status === 400) {
        kept.unsent.shift();
        save();
      } else await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    isSending = false;
  }

  function keepUp() {
    followTheFeedsScore();
    sendAll();
  }

  return { add, takeBack, keepUp, isBesideFeed: () => fedPlays().length > 0 };
}
