// The slices that a search has found. They do not follow the reader's choices.

function tellSearch({ found, remarks }) {
  const other = contest.baseline ? `AUC of ${called(contest.baseline)}` : "AUC of all rows";
  const titleOf = ({ slice: name, model }) => {
    const [slice, own] = [slices.findIndex((each) => each.name === name), modelNamed(model)];
    const choices = { slice, model: own.number, ...(contest.baseline && { rival: contest.baseline.number }) };
    return element("span", "", slice < 0 ? name : link(name, "slices-card", choices), models.length > 2 ? `, for ${called(own)}` : "");
  };
  byId("found").hidden = !found.length;
  fillTable("found", ["Slice", "AUC", other, "Difference", LEVEL, "Adjusted p", "Rows"], found.map((row) => tableRow(
    false, {}, titleOf(row), decimal(row.value), decimal(row.baseline_value), decimal(row.difference),
    between(row.low === null || row.high === null ? null : [row.low, row.high]), pValue(row.p_adjusted), amount(row.rows),
  )));
  say("search-reading",
    found.length ? "These slices are surely worse, the worst first. Each p is adjusted for all the slices that were searched, but the intervals are not." : "No slice is surely worse.",
    ...remarks);
}
