// SPDX-License-Identifier: GPL-2.0
// Draws the flame graph whose data flame.c writes, for the timeline's window.
// Only frames that are wide enough to see become elements.
"use strict";

const UNSAMPLED_NODE = 1, LEAST_PIXELS = 2, ROW_REM = 1.5;

function decodeNumbers(text) {
	const numbers = new Float64Array(text.length);
	let count = 0;

	for (let i = 0, scale = 1; i < text.length; i++) {
		const digit = text.charCodeAt(i) - FIRST_DIGIT;

		numbers[count] += (digit & 31) * scale;
		scale = digit & 32 ? scale * 32 : 1;
		count += digit < 32;
	}
	return numbers.subarray(0, count);
}

const percentOf = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(1) + "%";
const samplesText = count => `${count.toLocaleString("en")} sample${count === 1 ? "" : "s"}`;

// The samples of one event in one recording.
class Profile {
	constructor(element) {
		this.element = element;
		this.event = element.dataset.event;
		// A window has only one sample in this many.
		this.stride = Number(element.dataset.stride);
		this.laterRun = "later" in element.dataset;
	}

	// Sums each node with all that it calls, in @range or else in the whole recording.
	// Both sides of a range are equally long, so only the whole is divided by frames or seconds.
	sum(parents, range) {
		const data = this.element.dataset, weights = data.weights.split(",").map(Number);
		const numbers = range ? this.timed ??= decodeNumbers(lateText(this.element)) :
					this.whole ??= decodeNumbers(this.element.textContent);
		const divisor = range ? 1 / this.stride : Number(data.divisor);
		const [total, samples, variance] = [0, 1, 2].map(() => new Float64Array(parents.length));

		for (let i = 0, time = 0, leaf = 0; i < numbers.length; i += 3) {
			time += numbers[i];
			leaf = (numbers[i] ? 0 : leaf) + numbers[i + 1];
			if (range && (time < range.from || time >= range.to))
				continue;
			const node = Math.floor(leaf / weights.length);
			const weight = weights[leaf % weights.length] / divisor;

			total[node] += numbers[i + 2] * weight;
			variance[node] += numbers[i + 2] * weight ** 2;
			samples[node] += numbers[i + 2];
		}
		// What was not sampled has no time, so no range has it.
		if (!range)
			total[UNSAMPLED_NODE] += data.unsampled / divisor;
		for (let node = parents.length - 1; node > 0; node--) {
			total[parents[node]] += total[node];
			variance[parents[node]] += variance[node];
			samples[parents[node]] += samples[node];
		}
		return { total, samples, variance };
	}
}

class FlameGraph {
	constructor(element, timeline) {
		const form = element.querySelector("form");

		this.timeline = timeline;
		this.basis = element.dataset.basis;
		this.fields = form.elements;
		for (const part of ["frames", "scope", "reading"])
			this[part] = element.querySelector("." + part);
		this.profiles = Array.from(element.querySelectorAll("[data-event]"), e => new Profile(e));
		this.readTree(element);
		this.defaults = { event: this.fields.event.value, widths: "B", find: "" };

		form.onsubmit = event => event.preventDefault();
		form.oninput = ({ target: { name, value } }) => {
			address.set(name, value === this.defaults[name] ? "" : value);
			this.update();
		};
		this.fields.out.onclick = () => this.zoom(0);
		this.frames.onclick = ({ target }) => "node" in target && this.zoom(target.node, true);
		this.frames.onpointerover = ({ target }) => this.read(target.node ?? this.root);
		this.frames.onpointerleave = () => this.read(this.root);
		this.frames.addEventListener("focusin", ({ target }) => this.read(target.node ?? this.root));
		this.frames.onkeydown = event => this.press(event);
		addEventListener("resize", () => this.frames.clientWidth !== this.width && this.draw());
		address.watch(() => this.follow());
		if (timeline)
			timeline.onzoom = () => this.update();
	}

	readTree(element) {
		const numbers = decodeNumbers(element.querySelector(".tree").textContent);
		const array = () => new Uint32Array(numbers.length / 2);

		this.names = element.querySelector(".names").textContent.split("\n");
		[this.parents, this.nameOf, this.firstChild, this.nextSibling] = [0, 1, 2, 3].map(array);
		for (let node = this.parents.length - 1; node > 0; node--) {
			const parent = node - numbers[2 * node];

			this.parents[node] = parent;
			this.nameOf[node] = numbers[2 * node + 1];
			this.nextSibling[node] = this.firstChild[parent];
			this.firstChild[parent] = node;
		}
	}

	follow() {
		const frame = Number(address.get("frame"));

		for (const [name, usual] of Object.entries(this.defaults)) {
			const field = this.fields[name];

			if (!field)
				continue;
			field.value = address.get(name);
			field.value ||= usual;
		}
		this.root = frame in this.parents ? frame : 0;
		this.update();
	}

	// The timeline's window, widened to whole milliseconds; or null for the whole recording.
	range(profiles) {
		const timeline = this.timeline;

		if (!timeline || timeline.isWhole() || profiles.some(profile => profile.laterRun) ||
		    document.readyState === "loading")
			return null;
		return { from: Math.floor(timeline.from), to: Math.ceil(timeline.to) };
	}

	update() {
		const profiles = this.profiles.filter(profile => profile.event === this.fields.event.value);
		const range = this.range(profiles);
		const side = this.fields.widths?.value === "A" ? 0 : -1, { stride } = profiles.at(side);
		const choice = range && stride > 1 ? `, a random one in ${stride} of those taken` : "";
		let scope = "The whole recording";

		this.sides = profiles.map(profile => profile.sum(this.parents, range));
		this.shown = this.sides.at(side);
		this.unit = this.fields.event.value + (range ? "" : this.basis);
		if (range)
			scope = `From ${this.timeline.shown(range.from)} to ` +
				`${this.timeline.shown(Math.min(range.to, this.timeline.end))} ms`;
		if (this.timeline?.fields.process)
			scope += ", in every process";
		if (profiles.some(profile => profile.laterRun))
			scope += ", as this event had a run of its own";
		this.scope.textContent = `${scope}: ${samplesText(this.shown.samples[0])}${choice}.${this.search()}`;
		this.draw();
	}

	// Marks the names that match, and returns a sentence on their share. A stack counts once.
	search() {
		const text = this.fields.find.value.toLowerCase();
		const inside = new Uint8Array(this.parents.length);
		let sum = 0;

		this.matches = text ? this.names.map(name => name.toLowerCase().includes(text)) : null;
		if (!text)
			return "";
		for (let node = 1; node < inside.length; node++) {
			inside[node] = inside[this.parents[node]] || this.matches[this.nameOf[node]];
			if (inside[node] && !inside[this.parents[node]])
				sum += this.shown.total[node];
		}
		return ` The search matches ${percentOf(sum, this.shown.total[0])}.`;
	}

	zoom(node, focus) {
		this.root = node;
		address.set("frame", node ? String(node) : "");
		this.draw();
		if (focus)
			this.buttons.get(node)?.focus({ preventScroll: true });
	}

	// B over A, less 1; or 0 if chance could account for it, which is three standard errors.
	change(node) {
		const [a, b] = this.sides;
		const beyondChance = Math.abs(b.total[node] - a.total[node]) >
				     3 * Math.sqrt(a.variance[node] + b.variance[node]);

		return beyondChance && node !== UNSAMPLED_NODE ? b.total[node] / a.total[node] - 1 : 0;
	}

	colour(node) {
		const name = this.names[this.nameOf[node]];
		const change = this.sides.length > 1 ? this.change(node) : 0;
		let hash = 0;

		if (change)
			return `hsl(${change > 0 ? 5 : 215} 85% ${86 - 20 * Math.min(1, Math.abs(change))}%)`;
		if (this.sides.length > 1 || !node || name.startsWith("["))
			return "hsl(0 0% 82%)";
		for (let i = 0; i < name.length; i++)
			hash = (hash * 31 + name.charCodeAt(i)) % 9973;
		return `hsl(${18 + hash % 32} 85% ${66 + hash % 11}%)`;
	}

	describe(node) {
		const { total, samples } = this.shown, name = this.names[this.nameOf[node]];
		const amounts = this.sides.map(side => digitsOf(side.total[node])).join(" \u2192 ");
		let text = `${percentOf(total[node], total[0])}, ~${amounts} ${this.unit}`;

		if (this.sides.length > 1) {
			const change = this.change(node);

			text += change === Infinity ? " (new)" : !change ? " (within chance)" :
				` (${change > 0 ? "+" : ""}${percentOf(change, 1)})`;
		}
		return `${text}, ${samplesText(samples[node])}: ${name}`;
	}

	read(node) {
		this.reading.textContent = this.describe(node);
	}

	addFrame(node, depth, left, width) {
		const button = Object.assign(document.createElement("button"), { node, depth, tabIndex: -1 });

		if (width * this.width > 16)
			button.textContent = this.names[this.nameOf[node]];
		button.title = this.describe(node);
		if (this.matches)
			button.className = node && this.matches[this.nameOf[node]] ? "match" : "other";
		button.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
				       `top: ${depth * ROW_REM}rem; background: ${this.colour(node)}`;
		this.buttons.set(node, button);
		this.depth = Math.max(this.depth, depth + 1);
	}

	addCallees(node, depth, left) {
		const total = this.shown.total, whole = total[this.root], callees = [];

		for (let child = this.firstChild[node]; child; child = this.nextSibling[child])
			if (total[child] / whole * this.width >= LEAST_PIXELS)
				callees.push(child);
		for (const child of callees.sort((a, b) => total[b] - total[a])) {
			this.addFrame(child, depth, left, total[child] / whole);
			this.addCallees(child, depth + 1, left);
			left += total[child] / whole;
		}
	}

	// Callers are above their callees, so the page above stays put when the depth changes.
	draw() {
		const path = [this.root], frames = new DocumentFragment();

		while (path[0])
			path.unshift(this.parents[path[0]]);
		this.width = this.frames.clientWidth;
		this.buttons = new Map();
		this.depth = 0;
		path.forEach((node, depth) => this.addFrame(node, depth, 0, 1));
		this.addCallees(this.root, path.length, 0);
		this.buttons.get(this.root).tabIndex = 0;
		for (const button of this.buttons.values())
			frames.append(button);
		this.frames.replaceChildren(frames);
		this.frames.style.height = `${this.depth * ROW_REM}rem`;
		this.read(this.root);
	}

	press(event) {
		const { node, depth } = event.target, buttons = [...this.buttons.values()];
		const row = buttons.filter(button => button.depth === depth);
		const moves = {
			ArrowUp: () => this.buttons.get(this.parents[node])?.focus(),
			ArrowDown: () => buttons.find(b => b.node && this.parents[b.node] === node)?.focus(),
			ArrowLeft: () => row[row.indexOf(event.target) - 1]?.focus(),
			ArrowRight: () => row[row.indexOf(event.target) + 1]?.focus(),
			Escape: () => this.zoom(0, true),
		};

		if (!moves[event.key] || event.altKey)
			return;
		event.preventDefault();
		moves[event.key]();
	}
}

for (const element of document.querySelectorAll(".flame"))
	new FlameGraph(element, document.querySelector(".timeline")?.timeline);
