// Tables of figures, whose first cell names the row.

const heading = (scope, ...children) => Object.assign(element("th", "", ...children), { scope });

/** `data` makes the whole row choose what its button does. */
function tableRow(current, data, name, ...cells) {
  const row = element("tr", current ? "current" : "", heading("row", name), ...cells.map((cell) => element("td", "", cell)));
  Object.assign(row.dataset, data);
  return row;
}

function fillTable(id, headings, rows) {
  const head = element("tr", "", ...headings.map((each) => (each instanceof Node ? each : heading("col", each))));
  refill(byId(id), element("thead", "", head), element("tbody", "", ...rows));
}
