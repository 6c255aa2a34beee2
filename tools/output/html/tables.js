// SPDX-License-Identifier: GPL-2.0
// Sorts a table by the column that was clicked, and shows why a cell is grey.
"use strict";

// A cell of a numeric column that has no number sorts last in both directions.
function sortKey(cell, numeric) {
	if (!numeric)
		return cell.textContent;
	return "value" in cell.dataset ? Number(cell.dataset.value) : null;
}

function sortTable(header) {
	const table = header.closest("table");
	const numeric = header.classList.contains("number");
	const ascending = header.ariaSort ? header.ariaSort === "descending" : !numeric;
	const compare = numeric ? (a, b) => a - b : new Intl.Collator().compare;
	const rows = Array.from(table.tBodies[0].rows,
				row => [sortKey(row.cells[header.cellIndex], numeric), row]);

	rows.sort(([a], [b]) => {
		if (a === null || b === null)
			return (a === null) - (b === null);
		return ascending ? compare(a, b) : compare(b, a);
	});
	for (const [, row] of rows)
		table.tBodies[0].append(row);
	for (const other of header.parentNode.cells)
		other.ariaSort = null;
	header.ariaSort = ascending ? "ascending" : "descending";
}

// A finger cannot hover over a title.
addEventListener("click", ({ target }) => target.matches("td[title]") && target.classList.toggle("explained"));

for (const header of document.querySelectorAll("th"))
	header.addEventListener("click", () => sortTable(header));
