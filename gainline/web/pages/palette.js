// Team colours that can be read on the dark page, and told apart.

const NEUTRAL = "#dfe6f0";
const LEAST_LIGHTNESS = 60;
const LEAST_CHROMA = 42;
const LEAST_DISTANCE = 38;

function legible(colour) {
  const { h, c, l } = d3.hcl(colour);
  if (!(c > 6)) return NEUTRAL;
  return d3
    .hcl(h, Math.min(Math.max(c, LEAST_CHROMA), 70), Math.max(l, LEAST_LIGHTNESS))
    .formatHex();
}

export function palette(teams) {
  const [home, away] = [legible(teams.home.color), legible(teams.away.color)];
  const [a, b] = [d3.lab(home), d3.lab(away)];
  const alike = Math.hypot(a.l - b.l, a.a - b.a, a.b - b.b) < LEAST_DISTANCE;
  return { home, away: !alike ? away : d3.hcl(home).c < 25 ? "#ffa94d" : NEUTRAL };
}
