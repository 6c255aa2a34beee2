// SPDX-License-Identifier: GPL-2.0
// Draws the timeline that timeline.c writes; series.h gives the encoding.
// Only the points in view are ever decoded, so length costs nothing but bytes.
// Names reach the page through textContent alone: dygraphs takes labels as HTML.
"use strict";

const FIRST_DIGIT = 62, BASE = 64, DIGITS = 3, FANOUT = 8;
const MAX_POINTS = 2000;
const COLOURS = ["#1f6fc5", "#d9700f", "#16895a", "#a349a4", "#c62f3e", "#7a5c2e", "#0d97a8"];

// Each state has a pattern too, so that none is told apart by colour alone.
const STATES = {
	r: { name: "running", colour: "#6fae86" },
	i: { name: "idle", colour: "#e4e8ee" },
	o: { name: "powered off", colour: "#39414e" },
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

function addKey(figure, name, paint) {
	const key = document.createElement("span");
	const swatch = Object.assign(document.createElement("canvas"), { width: 18, height: 11 });
	const readout = document.createElement("b");

	key.className = "key";
	paint(swatch.getContext("2d"));
	key.append(swatch, name, " ", readout);
	figure.querySelector("figcaption").append(key);
	return readout;
}

class Series {
	constructor(element) {
		this.text = element.textContent;
		this.name = element.dataset.name;
		this.colour = COLOURS[element.dataset.colour % COLOURS.length];
		this.before = "before" in element.dataset;
		this.length = Number(element.dataset.length);
		this.step = Number(element.dataset.step);
	}

	// The finest level that fits @span in MAX_POINTS.
	level(span) {
		let offset = 0, length = this.length, step = this.step;

		while (span / step > MAX_POINTS && length > 1) {
			offset += length;
			length = Math.ceil(length / FANOUT);
			step *= FANOUT;
		}
		return { offset, length, step };
	}

	// The point that covers @time, or null where there is none.
	at(level, time) {
		const index = Math.floor(time / level.step + 1e-6);
		let code = 0;

		if (index < 0 || index >= level.length)
			return null;
		for (let i = 0; i < DIGITS; i++)
			code = code * BASE - FIRST_DIGIT +
			       this.text.charCodeAt((level.offset + index) * DIGITS + i);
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
		this.plot = element.appendChild(document.createElement("div"));
		this.plot.className = "plot";
		this.plot.addEventListener("mousemove", event =>
			timeline.point(this.graph.toDataXCoord(this.graph.eventToDomCoords(event)[0])));
	}

	// The graph holds only the points in view, so the timeline does all zooming.
	show(from, to) {
		const view = { dateWindow: [from, to] };

		if (this.graph) {
			this.graph.updateOptions({ ...view, file: this.rows(from, to) });
			return;
		}
		this.graph = new Dygraph(this.plot, this.rows(from, to), {
			...view,
			...this.options(),
			legend: "never",
			highlightCircleSize: 0,
			interactionModel: this.interaction(),
		});
	}

	interaction() {
		const timeline = this.timeline;
		const model = Dygraph.defaultInteractionModel;

		return {
			mousedown: model.mousedown,
			willDestroyContextMyself: true,
			dblclick: () => timeline.zoom(0, timeline.end),
		};
	}

	options() {
		return {
			zoomCallback: (from, to) => this.timeline.zoom(from, to),
			gridLineColor: "#d9dee6",
			axisLineColor: "#98a2b3",
			axisLabelWidth: 56,
		};
	}
}

class Chart extends Figure {
	constructor(timeline, element) {
		super(timeline, element);
		this.series = Array.from(element.querySelectorAll("script"), s => new Series(s));
		// Two sides share the key of a name.
		this.readouts = new Map();
		for (const { name, colour } of this.series)
			if (!this.readouts.has(name))
				this.readouts.set(name, addKey(element, name, pen => {
					pen.fillStyle = colour;
					pen.fillRect(0, 4, 18, 3);
				}));
		for (const [name, { parentNode: key }] of this.readouts)
			key.onclick = () => this.hide(name, key.classList.toggle("hidden"));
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
			color: series.colour + (series.before ? "50" : ""),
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

	point(time) {
		const texts = this.series.map((series, n) => {
			const point = series.at(this.levels[n], time);

			return point ? (point.estimate ? "~" : "") + digitsOf(point.value) : "absent";
		});

		for (const [name, readout] of this.readouts)
			readout.textContent =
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
		const source = element.querySelector("script");

		super(timeline, element);
		this.states = source.textContent;
		this.step = Number(source.dataset.step);
		this.letters = Object.keys(STATES).filter(letter => this.states.includes(letter));
		for (const letter of this.letters)
			this.readout = addKey(element, STATES[letter].name, pen => {
				pen.fillStyle = stateFill(pen, STATES[letter]);
				pen.fillRect(0, 0, 18, 11);
			});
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
	tally(from, to) {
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
			const counts = this.tally(graph.toDataXCoord(x), graph.toDataXCoord(x + 1));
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

	point(time) {
		const state = STATES[this.states[Math.floor(time / this.step)]];

		if (this.readout)
			this.readout.textContent = state ? "\u2003" + state.name : "";
	}
}

class Timeline {
	constructor(element) {
		const form = element.querySelector("form");

		this.origin = Number(element.dataset.origin);
		this.end = Number(element.dataset.end);
		this.step = Number(element.dataset.step);
		this.fields = form.elements;
		this.figures = Array.from(element.querySelectorAll("figure"), figure =>
			new (figure.className === "lane" ? Lane : Chart)(this, figure));

		form.addEventListener("submit", event => {
			event.preventDefault();
			this.zoom(this.fields.from.valueAsNumber - this.origin,
				  this.fields.to.valueAsNumber - this.origin);
		});
		this.fields.closer.onclick = () => this.move(3 / 8, -3 / 8);
		this.fields.wider.onclick = () => this.move(-1.5, 1.5);
		this.fields.earlier.onclick = () => this.move(-0.5, -0.5);
		this.fields.later.onclick = () => this.move(0.5, 0.5);
		this.fields.all.onclick = () => this.zoom(0, this.end);
		addEventListener("hashchange", () => this.follow());
		this.follow();
	}

	// "#120-135" in the address names a window, so that it can be sent to someone.
	follow() {
		const match = location.hash.match(/^#(\d+)-(\d+)$/);

		if (match)
			this.zoom(match[1] - this.origin, match[2] - this.origin);
		else
			this.zoom(0, this.end);
	}

	// Times count from the first point, and people see those of the recording.
	shown(time) {
		return Number((this.origin + time).toFixed(3));
	}

	ticks(from, to, pixels) {
		const least = Math.max(this.step, (to - from) * 90 / Math.max(pixels, 90));
		const decade = 10 ** Math.floor(Math.log10(least));
		const gap = [1, 2, 5, 10].find(n => n * decade >= least) * decade;
		const ticks = [];

		for (let v = Math.ceil(this.shown(from) / gap) * gap - this.origin; v <= to; v += gap)
			ticks.push({ v, label: this.shown(v) + "&nbsp;ms" });
		return ticks;
	}

	move(start, end) {
		const span = this.to - this.from;

		this.zoom(this.from + start * span, this.to + end * span);
	}

	zoom(from, to) {
		const steps = Math.max(1, Math.round(Math.abs(to - from) / this.step));
		const span = Math.min(this.end, steps * this.step);
		const start = Math.round(Math.min(from, to) / this.step) * this.step;

		this.from = Math.max(0, Math.min(start, this.end - span));
		this.to = this.from + span;
		this.fields.from.value = this.shown(this.from);
		this.fields.to.value = this.shown(this.to);
		for (const figure of this.figures)
			figure.show(this.from, this.to);
		this.resolution = this.figures.find(figure => figure instanceof Chart)?.step ?? this.step;
		this.fields.detail.value = `${this.resolution} ms a point`;
	}

	point(time) {
		const start = Math.floor(time / this.resolution) * this.resolution;

		if (time < this.from || time >= this.to)
			return;
		this.fields.detail.value =
			`${this.shown(start)} to ${this.shown(start + this.resolution)} ms`;
		for (const figure of this.figures)
			figure.point(time);
	}
}

for (const element of document.querySelectorAll(".timeline"))
	element.timeline = new Timeline(element);
