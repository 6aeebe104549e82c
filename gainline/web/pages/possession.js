// Finds the drive or the set under way, or else the last one.

const NO_MOVE = new Set(["timeout", "period_end", "clock", "sin_bin", "send_off"]);
const ORDINALS = ["", "1st", "2nd", "3rd", "4th"];

// How far the side with the ball is from its own line, out of 100.
const advance = (state) =>
  state.x ?? (state.yards_to_goal == null ? null : 100 - state.yards_to_goal);
const hasBall = ({ state }) =>
  ["scrimmage", "set", "kick"].includes(state.phase) && advance(state) !== null;

function continues(earlier, later, isRugby) {
  const half = ({ state }) => (isRugby ? state.period : Math.ceil(state.period / 2));
  const same = (field) => earlier.state[field] === later.state[field];
  return hasBall(earlier) && same("possession") && same("set") && half(earlier) === half(later);
}

function result(last, next, team, isRugby) {
  const points = next.state[`${team}_score`] - last.state[`${team}_score`];
  if (points >= 4) return { words: isRugby ? "Try" : "Touchdown", reachesLine: true };
  return points > 0 ? { words: isRugby ? "Goal" : "Field goal" } : null;
}

export function possessionAt({ game: { isRugby }, upTo }) {
  const end = upTo.findLastIndex(hasBall);
  if (end < 0) return null;
  let start = end;
  while (start > 0 && continues(upTo[start - 1], upTo[start], isRugby)) start -= 1;
  const steps = upTo.slice(start, end + 1);
  function moves({ state }, at) {
    if (at === 0) return true;
    // Under a fix the present has no play, and may only repeat the last one's spot.
    const { state: last } = steps[at - 1];
    if (state.play === null) return advance(state) !== advance(last) || state.down !== last.down;
    return !(NO_MOVE.has(state.kind) || state.phase === "kick");
  }

  const spots = steps.filter(moves);
  const team = upTo[end].state.possession;
  const next = upTo[end + 1];
  return {
    team,
    isOver: next !== undefined,
    result: next && result(upTo[end], next, team, isRugby),
    // Each play of it, with the step before, whose forecast it is judged by.
    plays: d3.pairs(upTo.slice(start, end + 2)),
    spots: spots.map((step) => ({
      step,
      along: advance(step.state),
      across: step.state.y,
      label: isRugby ? `T${step.state.tackle}` : (ORDINALS[step.state.down] ?? ""),
    })),
  };
}
