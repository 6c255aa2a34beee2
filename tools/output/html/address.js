// SPDX-License-Identifier: GPL-2.0
// Keeps the view in the page's address, so that a link or a reload shows the same.
// "#120-135&event=cycles" has the timeline's window first, and then named settings.
"use strict";

const address = {
	settings: new Map(),

	read() {
		this.settings.clear();
		for (const [name, value] of new URLSearchParams(location.hash.slice(1)))
			if (/^[\d.]+-[\d.]+$/.test(name))
				this.settings.set("window", name);
			else if (value)
				this.settings.set(name, value);
	},

	get(name) {
		return this.settings.get(name) ?? "";
	},

	// An empty value is the default, and is left out.
	set(name, value) {
		if (this.get(name) === value)
			return;
		if (value)
			this.settings.set(name, value);
		else
			this.settings.delete(name);
		// Browsers drop changes that come as fast as a held key repeats.
		clearTimeout(this.timer);
		this.timer = setTimeout(() => this.write(), 100);
	},

	write() {
		const named = new URLSearchParams([...this.settings].filter(([name]) => name !== "window"));

		history.replaceState(null, "", "#" + [this.get("window"), String(named)].filter(Boolean).join("&"));
	},

	// Calls @follow now, and whenever the user gives another address.
	watch(follow) {
		addEventListener("hashchange", follow);
		follow();
	},
};

address.watch(() => address.read());
