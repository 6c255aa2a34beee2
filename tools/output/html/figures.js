// SPDX-License-Identifier: GPL-2.0
// Draws the charts and lanes that timeline.c writes; series.h gives the encoding.
// Only the points in view are ever decoded, so length costs nothing but bytes.
// Names reach the page through textContent alone: dygraphs takes labels as HTML.
"use strict";

const FIRST_DIGIT = 62, BASE = 64, DIGITS = 3, FANOUT = 8;
const MAX_POINTS = 2000;
// These colours, and the greys that let the page through, suit both themes.
const COLOURS = ["#2f81d9", "#d9700f", "#1c9c68", "#b55cb6", "#dc4453", "#a07a3c", "#0d97a8"];
// A drag that is shorter than this many pixels is a tap.
const LEAST_DRAG = 8;

// Each state has a pattern too, so that none is told apart by colour alone.
const STATES = {
	r: { name: "running", colour: "#6fae86" },
	i: { name: "idle", colour: "#8890a030" },
	o: { name: "powered off", colour: "#626b7a" },
	s: { name: "shared", colour: "#f3bd57", hatch: 1 },
	l: { name: "lost", colour: "#e2606b", hatch: -1 },
	m: { name: "core active, units waiting", colour: "#8d56c2" },
	x: { name: "a line below cannot be true", colour: "#c62f3e", hatch: 1 },
	g: { name: "several steps in one", colour: "#f3bd57", hatch: -1 },
	j: { name: "a job", colour: "#3f7fbf" },
	k: { name: "the next job", colour: "#8fb8e0" },
	w: { name: "queued", colour: "#f3bd57" },
};

function digitsOf(value) {
	const prefixes = [[1e12, " T"], [1e9, " G"], [1e6, " M"], [1e4, " k", 1e3]];
	const [least, prefix, scale] = prefixes.find(([p]) => Math.abs(value) >= p) || [1, ""];

	return Number((value / (scale || least)).toPrecision(3)) + prefix;
}

function addElement(parent, tag, className = "") {
	return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

function addKey(figure, tag, name, paint) {
	const key = addElement(figure.querySelector("figcaption"), tag, "key");

	paint(Object.assign(addElement(key, "canvas"), { width: 18, height: 11 }).getContext("2d"));
	addElement(key, "span").textContent = name;
	return key;
}

// A readout's width is fixed, so that no reading makes a legend wrap and the charts jump.
function addReadout(parent, characters) {
	const readout = addElement(parent, "b");

	readout.style.width = characters + "ch";
	return readout;
}

class Series {
	// Some chart wanted its finest level before that had been read.
	static wanted = false;

	constructor(element) {
		this.element = element;
		this.coarse = element.textContent;
		this.name = element.dataset.name;
		this.colour = COLOURS[element.dataset.colour % COLOURS.length];
		this.before = "before" in element.dataset;
		this.length = Number(element.dataset.length);
		this.step = Number(element.dataset.step);
	}

	// The finest level that fits @span in MAX_POINTS, and that has been read.
	level(span) {
		let offset = -this.length, length = this.length, step = this.step;

		if (span / step <= MAX_POINTS || length === 1) {
			const text = lateText(this.element);

			if (text !== null)
				return { text, offset: 0, length, step };
			Series.wanted = true;
		}
		do {
			offset += length;
			length = Math.ceil(length / FANOUT);
			step *= FANOUT;
		} while (span / step > MAX_POINTS && length > 1);
		return { text: this.coarse, offset, length, step };
	}

	// The point that covers @time, or null where there is none.
	at(level, time) {
		const index = Math.floor(time / level.step + 1e-6);
		let code = 0;

		if (index < 0 || index >= level.length || !level.text)
			return null;
		for (let i = 0; i < DIGITS; i++)
			code = code * BASE - FIRST_DIGIT +
			       level.text.charCodeAt((level.offset + index) * DIGITS + i);
		if (!code--)
			return null;
		return {
			estimate: code & 1,
			value: (code & 2 ? -1 : 1) * ((code >> 2) % 1000) *
			       10 ** (Math.floor((code >> 2) / 1000) - 32),
		};
	}
}

class Figure {
	constructor(timeline, element) {
		this.timeline = timeline;
		this.plot = addElement(element, "div", "plot");
		Object.assign(this.plot, {
			tabIndex: 0,
			role: "application",
			ariaLabel: element.querySelector("figcaption").textContent,
			onpointerdown: event => this.beginDrag(event),
			onpointermove: event => this.move(event),
			onpointerup: event => this.endDrag(event),
			onpointercancel: () => this.cancelDrag(),
			// A finger leaves as it lifts, and its reading should stay.
			onpointerleave: event => event.pointerType === "mouse" && timeline.point(null),
			ondblclick: () => timeline.zoom(0, timeline.end),
			onkeydown: event => timeline.press(event),
		});
	}

	timeAt(event) {
		return this.graph.toDataXCoord(event.clientX - this.plot.getBoundingClientRect().x);
	}

	beginDrag(event) {
		if (event.button || !event.isPrimary)
			return;
		this.drag = { x: event.clientX, time: this.timeAt(event) };
		this.plot.setPointerCapture(event.pointerId);
		this.timeline.point(this.drag.time);
	}

	move(event) {
		this.timeline.point(this.timeAt(event));
		if (this.drag)
			this.cover(this.selection, this.drag.time, this.timeAt(event));
	}

	cancelDrag() {
		this.drag = null;
		this.selection.hidden = true;
	}

	endDrag(event) {
		const { drag, timeline } = this;

		this.cancelDrag();
		if (drag && Math.abs(event.clientX - drag.x) >= LEAST_DRAG)
			timeline.zoom(timeline.inView(drag.time), timeline.inView(this.timeAt(event)));
	}

	// Lays @element over the plot between two times.
	cover(element, ...times) {
		const [a, b] = times.map(time => this.graph.toDomXCoord(this.timeline.inView(time)));

		element.hidden = false;
		element.style.left = Math.min(a, b) + "px";
		element.style.width = Math.abs(b - a) + "px";
	}

	// Reads the point that starts at @start and holds @time, or clears the reading if that is null.
	point(time, start, length) {
		this.cursor.hidden = true;
		if (time !== null)
			this.cover(this.cursor, start, start + length);
		this.read(time);
	}

	// The graph holds only the points in view, so the timeline does all zooming.
	show(from, to) {
		const view = { dateWindow: [from, to] };

		if (this.graph) {
			// The window may have been resized while another process was shown.
			this.graph.resize();
			this.graph.updateOptions({ ...view, file: this.rows(from, to) });
			return;
		}
		this.graph = new Dygraph(this.plot, this.rows(from, to), {
			...view,
			...this.options(),
			legend: "never",
			highlightCircleSize: 0,
			interactionModel: {},
		});
		this.cursor = addElement(this.plot, "div", "cursor");
		this.selection = addElement(this.plot, "div", "selection");
		this.selection.hidden = true;
	}

	options() {
		return { gridLineColor: "#8890a0", axisLineColor: "#8890a0", axisLabelWidth: 56 };
	}
}

class Chart extends Figure {
	constructor(timeline, element) {
		super(timeline, element);
		this.series = Array.from(element.querySelectorAll("pre"), s => new Series(s));
		// Two sides share the key of a name.
		this.readouts = new Map();
		for (const { name, colour } of this.series)
			if (!this.readouts.has(name))
				this.addSwitch(element, name, colour);
	}

	addSwitch(element, name, colour) {
		const sides = this.series.filter(series => series.name === name).length;
		const key = addKey(element, "button", name, pen => {
			pen.fillStyle = colour;
			pen.fillRect(0, 4, 18, 3);
		});

		key.ariaPressed = true;
		key.onclick = () => {
			key.ariaPressed = key.ariaPressed === "false";
			this.hide(name, key.ariaPressed === "false");
		};
		this.readouts.set(name, addReadout(key, 9 * sides - 2));
	}

	hide(name, hidden) {
		this.graph.setVisibility(this.series.map((series, n) =>
			series.name === name ? !hidden : this.graph.visibility()[n]));
	}

	rows(from, to) {
		const rows = [];

		this.levels = this.series.map(series => series.level(to - from));
		this.step = Math.min(...this.levels.map(level => level.step));
		for (let i = Math.floor(from / this.step); (i - 1) * this.step < to; i++)
			rows.push([i * this.step, ...this.series.map((series, n) =>
				series.at(this.levels[n], i * this.step)?.value ?? null)]);
		return rows;
	}

	options() {
		const labels = this.series.map((_, n) => "s" + n);
		const styles = this.series.map((series, n) => [labels[n], {
			color: series.colour + (series.before ? "70" : ""),
			strokeWidth: series.before ? 1 : 1.5,
		}]);

		return {
			...super.options(),
			labels: ["ms", ...labels],
			series: Object.fromEntries(styles),
			includeZero: true,
			plotter: plotSteps,
			axes: {
				x: { ticker: (from, to, pixels) => this.timeline.ticks(from, to, pixels),
				     axisLabelWidth: 80 },
				y: { axisLabelFormatter: digitsOf, pixelsPerLabel: 22 },
			},
		};
	}

	read(time) {
		const texts = this.series.map((series, n) => {
			const point = series.at(this.levels[n], time);

			return point ? (point.estimate ? "~" : "") + digitsOf(point.value) : "absent";
		});

		for (const [name, readout] of this.readouts)
			readout.textContent = time === null ? "" :
				texts.filter((_, n) => this.series[n].name === name).join(" \u2192 ");
	}
}

// dygraphs' own step plot drops the last interval before a gap.
function plotSteps({ drawingContext: pen, points, color, strokeWidth }) {
	let joined = false;

	pen.strokeStyle = color;
	pen.lineWidth = strokeWidth;
	pen.beginPath();
	points.slice(0, -1).forEach((point, i) => {
		const present = Number.isFinite(point.yval);

		if (present) {
			pen[joined ? "lineTo" : "moveTo"](point.canvasx, point.canvasy);
			pen.lineTo(points[i + 1].canvasx, point.canvasy);
		}
		joined = present;
	});
	pen.stroke();
}

function stateFill(pen, state) {
	const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
	const brush = tile.getContext("2d");

	brush.fillStyle = state.colour;
	brush.fillRect(0, 0, 6, 6);
	if (state.hatch) {
		brush.strokeStyle = "#0007";
		brush.moveTo(3 - 3 * state.hatch, 0);
		brush.lineTo(3 + 3 * state.hatch, 6);
		brush.stroke();
	}
	return pen.createPattern(tile, "repeat");
}

class Lane extends Figure {
	constructor(timeline, element) {
		super(timeline, element);
		this.load(element.querySelector("pre"));
		for (const letter of this.letters)
			addKey(element, "span", STATES[letter].name, pen => {
				pen.fillStyle = stateFill(pen, STATES[letter]);
				pen.fillRect(0, 0, 18, 11);
			});
		this.readout = addReadout(element.querySelector("figcaption"),
					  Math.max(0, ...this.letters.map(letter => STATES[letter].name.length)));
	}

	load(source) {
		this.states = source.textContent;
		this.step = Number(source.dataset.step);
		this.letters = Object.keys(STATES).filter(letter => this.states.includes(letter));
	}

	rows(from, to) {
		return [[from, null], [to, null]];
	}

	options() {
		return {
			...super.options(),
			labels: ["ms", "s0"],
			valueRange: [0, 1],
			drawGrid: false,
			axes: { x: { drawAxis: false }, y: { ticker: () => [] } },
			underlayCallback: (pen, area, graph) => this.paint(pen, area, graph),
		};
	}

	// How many intervals between two times are in each of this.letters.
	countStates(from, to) {
		const counts = new Uint32Array(128);
		const first = Math.max(0, Math.floor(from / this.step));
		const end = Math.min(this.states.length, Math.max(first + 1, to / this.step));

		for (let i = first; i < end; i++)
			counts[this.states.charCodeAt(i)]++;
		return this.letters.map(letter => counts[letter.charCodeAt(0)]);
	}

	// A column stacks its states by share. One lost millisecond still gets 4 pixels.
	paint(pen, area, graph) {
		const fills = this.letters.map(letter => stateFill(pen, STATES[letter]));

		for (let x = area.x; x < area.x + area.w; x++) {
			const counts = this.countStates(graph.toDataXCoord(x),
							graph.toDataXCoord(x + 1));
			const total = counts.reduce((sum, count) => sum + count, 0);
			const spare = area.h - 4 * counts.filter(Boolean).length;
			let y = area.y + area.h;

			counts.forEach((count, n) => {
				const height = count && 4 + spare * count / total;

				pen.fillStyle = fills[n];
				pen.fillRect(x, y -= height, 1, height);
			});
		}
	}

	read(time) {
		const state = time !== null && STATES[this.states[Math.floor(time / this.step + 1e-6)]];

		this.readout.textContent = state ? state.name : "";
	}
}

// Stalls are drawn from the very stretches that the text counts, and not from steps.
class StallLane extends Lane {
	load(source) {
		this.stretches = source.textContent.trim().split(" ").map(pair => pair.split(",").map(Number));
		this.letters = ["m"];
	}

	between(from, to) {
		return this.stretches.filter(([start, end]) => start < to && end > from);
	}

	paint(pen, area, graph) {
		const stretches = this.between(...graph.xAxisRange());

		pen.fillStyle = STATES.m.colour;
		for (const stretch of stretches) {
			const [left, right] = stretch.map(time => graph.toDomXCoord(this.timeline.inView(time)));

			pen.fillRect(left, area.y, Math.max(1, right - left), area.h);
		}
	}

	read() {
		const count = this.between(this.timeline.from, this.timeline.to).length;

		this.readout.textContent = `${count} ${count === 1 ? "stretch" : "stretches"} in view`;
	}
}
