// The confusion table of many classes, in which a row chooses the class that the page is about.

const MOST_CLASSES = 20; // in the table

/** All classes or, of very many, the chosen one and those that it is most mixed up with. */
function shownClasses(cells, chosen) {
  const mixed = data.classes.names.map((_, i) => (i === chosen ? Infinity : 0));
  for (const [truth, predicted, mass] of cells) {
    if (truth === chosen) mixed[predicted] += mass;
    if (predicted === chosen) mixed[truth] += mass;
  }
  return [...mixed.keys()].sort((a, b) => mixed[b] - mixed[a]).slice(0, MOST_CLASSES).sort((a, b) => a - b);
}

function tellClasses({ model }) {
  const { names, tables } = data.classes;
  const [cells, chosen] = [tables[model.number], names.indexOf(content.class)];
  const [totals, massOf] = [names.map(() => 0), new Map()];
  for (const [truth, predicted, mass] of cells) {
    totals[truth] += mass;
    massOf.set(`${truth} ${predicted}`, mass);
  }
  const shown = shownClasses(cells, chosen);
  const rowOf = (truth) => {
    const page = pages.findIndex((each) => each.class === names[truth]);
    const masses = shown.map((predicted) => massOf.get(`${truth} ${predicted}`) ?? 0);
    const recall = percent(masses[shown.indexOf(truth)] / totals[truth]);
    const name = page < 0 ? names[truth] : button({ page }, truth === chosen, names[truth]);
    const row = tableRow(truth === chosen, page < 0 ? {} : { page }, name, ...masses.map(amount), recall, decimal(pages[page]?.models[model.number].auc));
    masses.forEach((mass, i) => {
      row.cells[i + 1].className = shown[i] === truth ? "mass negative" : "mass positive";
      row.cells[i + 1].style.setProperty("--share", mass / totals[truth] || 0);
    });
    return row;
  };
  fillTable("classes", ["True class", ...shown.map((i) => names[i]), "Recall", "AUC"], shown.map(rowOf));
  say("classes-model", `${shortName(model)}, on all rows`);
  say("classes-reading",
    `Each row is a true class, and each column the class with the ${model.higher ? "highest" : "lowest"} score. This table does not depend on the cut.`,
    shown.length < names.length && `It shows ${quoted(content.class)} and the ${shown.length - 1} of ${names.length} classes that it is most mixed up with.`,
    pages.length < names.length && "A class with no rows has no curves.",
    "Choose a class to see it against the rest in the charts.");
}
