// How models are named and told apart.

const quoted = (name) => `“${name}”`;
const [LONG_NAME, MOST_LETTERS] = [24, 34];
const COLOURS = 8;
const DASHES = ["8 3", "2 3", "9 3 2 3", "4 5", "15 4", "2 2 2 7", "9 3 2 3 2 3"];

/** Up to three items, and how many more there are. They are texts or elements. */
function joined(all) {
  const items = all.length > 3 ? [...all.slice(0, 2), `${all.length - 2} more`] : all;
  return items.flatMap((item, i) => (i ? [i < items.length - 1 ? ", " : " and ", item] : [item]));
}
const listed = (names) => joined(names.map(quoted)).join("");

/** Long names without the words that all of them start or end with. */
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

/** Names that are still too long lose their middle. If two are then equal, all get a number. */
function clipped(names) {
  const cut = names.map((name) => [...name]).map((letters) =>
    (letters.length > MOST_LETTERS ? [...letters.slice(0, MOST_LETTERS - 15), "…", ...letters.slice(-14)] : letters).join(""));
  return new Set(cut).size < cut.length ? cut.map((name, i) => `${name} (${i + 1})`) : cut;
}

const shortNames = clipped(shortened(models.map((model) => model.name)));
const shortName = (model) => shortNames[model.number];
const modelNamed = (name) => models.find((model) => model.name === name);
const called = (model) => quoted(shortName(model));

/** The counts of colours and dashes share no factor, so no two of 50 models look the same. */
function lineStyle(model, chosen) {
  if (chosen) return { stroke: "var(--accent)", strokeWidth: 3 };
  const i = model.number;
  return { stroke: `var(--model-${i % COLOURS})`, strokeWidth: 1.7, strokeDasharray: DASHES[i % DASHES.length] };
}

function modelButton(model, current, ...children) {
  return Object.assign(button({ model: model.number }, model === current, ...children), { title: model.name });
}
