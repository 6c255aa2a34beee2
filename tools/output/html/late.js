// SPDX-License-Identifier: GPL-2.0
// Fetches the data that page_late_begin() has put at the end of the page.
"use strict";

// Returns the text that @element stands for, or null while the page is still being read.
function lateText(element) {
	if (document.readyState === "loading")
		return null;
	return element.late ??= document.getElementById(element.dataset.late).textContent;
}
