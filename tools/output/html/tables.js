// SPDX-License-Identifier: GPL-2.0
// Completes long tables, sorts one by the column that was clicked, and shows why a cell is grey.
"use strict";

// Adds the rows that tables.c has left as text.
function completeTable(table) {
	const rest = table.querySelector("template");

	rest?.remove();
	table.tBodies[0].insertAdjacentHTML("beforeend", rest ? lateText(rest) : "");
}

// One table follows another once the page is drawn, so that the browser's search finds every row.
function completeTables() {
	const table = document.querySelector("table template")?.closest("table");

	if (!table)
		return;
	completeTable(table);
	setTimeout(completeTables);
}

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
	header.addEventListener("click", () => {
		// To sort only the first rows would mislead.
		if (document.readyState === "loading")
			return;
		completeTable(header.closest("table"));
		sortTable(header);
	});
addEventListener("load", () => setTimeout(completeTables, 500));
