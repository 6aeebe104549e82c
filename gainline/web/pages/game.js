// One game, as the gateway's messages describe it.

// Where a play has no clock, or is in overtime, it goes this share of regulation after the last.
const UNTIMED_STEP = 0.006;
const FRAME_LASTS_MS = 1000;
const HANGS_MS = 500;

export class Game {
  cursor = "";
  // Null until the first message or failure.
  online = null;
  feed = null;
  teams = null;
  edition = 0;
  #aheadMs = 0;
  #timeline = null;
  #frameMs = 0;
  #kickedMs = 0;

  constructor() {
    this.#clear();
  }

  #clear() {
    this.plays = new Map();
    this.flights = new Map();
    this.alerts = new Map();
    this.present = {};
    this.flight = null;
    this.#changed();
  }

  #changed() {
    this.#timeline = null;
    this.edition += 1;
  }

  get isRugby() {
    return this.league === "nrl";
  }

  // By the clock that stamped the updates, whatever this device's says.
  get nowS() {
    return (Date.now() + this.#aheadMs) / 1000;
  }

  get puntInAir() {
    return this.flight?.flight === "in_air" && Date.now() - this.#frameMs < FRAME_LASTS_MS;
  }

  // In a fast replay a flight is over before anybody could look at it.
  get puntHasHung() {
    return this.puntInAir && Date.now() - this.#kickedMs > HANGS_MS;
  }

  take({ updates, afresh, now_s, ...head }) {
    if (afresh) this.#clear();
    Object.assign(this, { feed: null, teams: null, ...head, online: true });
    this.#aheadMs = now_s * 1000 - Date.now();
    for (const update of updates) {
      if (update.signal === "alert") this.alerts.set(update.id, update);
      else if (update.frame != null) this.#takeFrame(update);
      else this.#takeSignal(update);
    }
  }

  #takeFrame(update) {
    if (!this.puntInAir) this.#kickedMs = Date.now();
    this.flights.set(update.play, update);
    this.flight = update;
    this.#frameMs = Date.now() - (this.nowS - update.times.published_s) * 1000;
  }

  #takeSignal(update) {
    this.#changed();
    if (update.current) {
      if (update.signal === "state") this.present = {};
      this.present[update.signal] = update;
    }
    if (update.play === null) return;
    const signals = { ...this.plays.get(update.play), [update.signal]: update };
    if (update.deleted) delete signals[update.signal];
    this.plays.set(update.play, signals);
  }

  // Each play's signals in order, with `at`: how much of regulation had been played.
  get timeline() {
    if (this.#timeline) return this.#timeline;
    const steps = [...this.plays.values()].filter((step) => step.state && step.win_probability);
    steps.sort((a, b) => a.state.order - b.state.order);
    if (this.present.win_probability && this.present.state.play === null) steps.push(this.present);
    let at = 0;
    return (this.#timeline = steps.map((step) => {
      const { played } = step.state.shown;
      at =
        played === null
          ? Math.max(at, step.state.period > (this.isRugby ? 2 : 4) ? 1 : 0) + UNTIMED_STEP
          : Math.max(at, played);
      return { ...step, at };
    }));
  }

  get newestAlertsFirst() {
    return [...this.alerts.values()].sort((a, b) => b.shown.number - a.shown.number);
  }

  secondsLeft(alert) {
    return alert.shown.expires_s - this.nowS;
  }
}
