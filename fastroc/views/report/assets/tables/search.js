// The slices that a search has found. They do not follow the reader's choices.

function tellSearch({ found, remarks }) {
  const other = contest.baseline ? `AUC of ${called(contest.baseline)}` : "AUC of all rows";
  const titleOf = ({ slice, model }) => (models.length > 2 ? `${slice}: ${shortName(models.find(({ name }) => name === model))}` : slice);
  byId("found").hidden = !found.length;
  fillTable("found", ["Slice", "AUC", other, "Difference", LEVEL, "Adjusted p", "Rows"], found.map((row) => tableRow(
    false, {}, titleOf(row), decimal(row.value), decimal(row.baseline_value), decimal(row.difference),
    between(row.low === null || row.high === null ? null : [row.low, row.high]), pValue(row.p_adjusted), amount(row.rows),
  )));
  say("search-reading",
    found.length ? "These slices are surely worse, the worst first. Only p allows for the whole search." : "No slice is surely worse.",
    ...remarks);
}
