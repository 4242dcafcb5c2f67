// How models are named and told apart.

const quoted = (name) => `“${name}”`;
const LONG_NAME = 24;
const COLOURS = 8;
const DASHES = ["8 3", "2 3", "9 3 2 3", "4 5", "15 4", "2 2 2 7", "9 3 2 3 2 3"];

/** Up to three names, and how many more there are. */
function listed(names) {
  const items = names.length > 3 ? [...names.slice(0, 2).map(quoted), `${names.length - 2} more`] : names.map(quoted);
  return new Intl.ListFormat("en-GB").format(items);
}

/** Long names without the words that all of them start or end with. What differs is never cut. */
function shortened(names) {
  if (names.length < 2 || names.every((name) => name.length <= LONG_NAME)) return names;
  const words = names.map((name) => name.split(/(?<=[\s_/:,-])/));
  const fewest = Math.min(...words.map((each) => each.length));
  const shared = (i) => words.every((each) => each.at(i) === words[0].at(i));
  let [start, end] = [0, 0];
  while (start < fewest - 1 && shared(start)) start++;
  while (start + end < fewest - 1 && shared(-1 - end)) end++;
  const kept = words.map((each) => each.slice(start, each.length - end).join(""));
  const tidy = end && new Set(kept.map((name) => name.at(-1))).size === 1 ? kept.map((name) => name.slice(0, -1)) : kept;
  return tidy.map((name) => `${start ? "…" : ""}${name}${end ? "…" : ""}`);
}

const shortNames = shortened(models.map((model) => model.name));
const shortName = (model) => shortNames[models.indexOf(model)];

/** The counts of colours and dashes share no factor, so no two of 50 models look the same. */
function lineStyle(model, chosen) {
  if (chosen) return { stroke: "var(--accent)", strokeWidth: 3 };
  const i = models.indexOf(model);
  return { stroke: `var(--model-${i % COLOURS})`, strokeWidth: 1.7, strokeDasharray: DASHES[i % DASHES.length] };
}

function modelButton(model, current, ...children) {
  return Object.assign(button({ model: models.indexOf(model) }, model === current, ...children), { title: model.name });
}
