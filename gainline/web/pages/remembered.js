// An object that a reload, or a browser that dropped the tab, does not lose.

const FORMAT = 1;

export function remembered(name, defaults) {
  const stored = JSON.parse(localStorage.getItem(name));
  const values = { ...defaults, ...(stored?.format === FORMAT && stored), format: FORMAT };
  const save = () => localStorage.setItem(name, JSON.stringify(values));
  return [values, save];
}
