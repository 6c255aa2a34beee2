// SPDX-License-Identifier: GPL-2.0
// Lists the page's sections as links under its title.
"use strict";

for (const heading of document.querySelectorAll("h2")) {
	const link = document.querySelector("nav").appendChild(document.createElement("a"));

	heading.id = heading.textContent.toLowerCase().replace(/\W+/g, "-");
	heading.tabIndex = -1;
	link.href = "#" + heading.id;
	link.textContent = heading.textContent.split(":")[0];
	// Following the link in the usual way would put the section in place of the view.
	link.onclick = event => {
		event.preventDefault();
		heading.scrollIntoView();
		heading.focus({ preventScroll: true });
	};
}
