// SPDX-License-Identifier: GPL-2.0
// Keeps the timeline's window, cursor and process, which all of its figures share.
"use strict";

const FIGURES = { "": Chart, lane: Lane, "lane stalls": StallLane };

class Timeline {
	constructor(element) {
		const form = element.querySelector("form");

		this.origin = Number(element.dataset.origin);
		this.end = Number(element.dataset.end);
		this.step = Number(element.dataset.step);
		this.fields = form.elements;
		this.groups = Array.from(element.querySelectorAll("[data-process]"));
		this.cursor = null;

		form.addEventListener("submit", event => {
			event.preventDefault();
			this.zoom(this.fields.from.valueAsNumber - this.origin,
				  this.fields.to.valueAsNumber - this.origin);
		});
		this.fields.closer.onclick = () => this.scale(1 / 4);
		this.fields.wider.onclick = () => this.scale(4);
		this.fields.earlier.onclick = () => this.pan(-1);
		this.fields.later.onclick = () => this.pan(1);
		this.fields.all.onclick = () => this.zoom(0, this.end);
		this.fields.process?.addEventListener("change", () => {
			this.choose(this.fields.process.value);
			this.zoom(this.from, this.to);
		});
		address.watch(() => this.follow());
		addEventListener("DOMContentLoaded",
				 () => (Series.wanted || !this.isWhole()) && this.zoom(this.from, this.to));
		// Each graph has resized itself by the next frame.
		addEventListener("resize", () => requestAnimationFrame(() => this.point(this.cursor)));
	}

	follow() {
		const [from, to] = address.get("window").split("-").map(time => time - this.origin);

		this.choose(address.get("process"));
		if (Number.isFinite(from + to))
			this.zoom(from, to);
		else
			this.zoom(0, this.end);
	}

	// Shows the figures of a process, or else those of the total. They are made on first use.
	choose(process) {
		const chosen = this.groups.find(group => group.dataset.process === process) ?? this.groups[0];

		for (const group of this.groups)
			group.hidden = group !== chosen;
		this.figures = chosen.figures ??= Array.from(chosen.querySelectorAll("figure"),
							     figure => new FIGURES[figure.className](this, figure));
		if (this.fields.process)
			this.fields.process.value = chosen.dataset.process;
		address.set("process", chosen.dataset.process);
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

	isWhole() {
		return this.from === 0 && this.to === this.end;
	}

	inView(time) {
		return Math.max(this.from, Math.min(time, this.to));
	}

	// Shows @span from @from on, or as near to there as it fits.
	slide(from, span) {
		const start = Math.max(0, Math.min(from, this.end - span));

		this.zoom(start, start + span);
	}

	pan(direction) {
		const span = this.to - this.from;

		this.slide(this.from + direction * Math.ceil(span / this.step / 2) * this.step, span);
	}

	// The cursor, or else the middle, keeps its place on the screen.
	scale(factor) {
		const pivot = this.cursor ?? (this.from + this.to) / 2;

		this.slide(pivot - (pivot - this.from) * factor, (this.to - this.from) * factor);
	}

	// The window is cut to the recording, and has whole steps, at least one.
	zoom(...times) {
		const steps = Math.max(1, Math.round(this.end / this.step));
		const [a, b] = times.map(time => time / this.step).sort((x, y) => x - y);
		const first = Math.max(0, Math.min(b - a < 1 ? Math.floor((a + b) / 2) : Math.round(a), steps - 1));
		const last = Math.max(first + 1, Math.round(b));

		this.from = first * this.step;
		this.to = last < steps ? last * this.step : this.end;
		this.fields.from.value = this.shown(this.from);
		this.fields.to.value = this.shown(this.to);
		address.set("window", this.isWhole() ? "" : `${this.shown(this.from)}-${this.shown(this.to)}`);
		for (const figure of this.figures)
			figure.show(this.from, this.to);
		this.resolution = this.figures.find(figure => figure instanceof Chart)?.step ?? this.step;
		this.point(this.cursor);
		this.onzoom?.();
	}

	// Reads every figure at @time. If that is null or out of view, the readings clear.
	point(time) {
		const start = Math.floor(time / this.resolution) * this.resolution;
		const end = Math.min(start + this.resolution, this.end);

		this.cursor = time !== null && time >= this.from && time < this.to ? time : null;
		this.fields.detail.value = this.cursor === null ? `${this.resolution} ms a point` :
					   `${this.shown(start)} to ${this.shown(end)} ms`;
		for (const figure of this.figures)
			figure.point(this.cursor, start, this.resolution);
	}

	// Moves the cursor by a point, and the window with it. The first move starts at an edge.
	advance(direction) {
		const edge = direction > 0 ? this.from + this.step / 2 : this.to - this.step / 2;
		const time = this.cursor === null ? edge : this.cursor + direction * this.resolution;

		if (time < 0 || time >= this.end)
			return;
		if (time < this.from || time >= this.to)
			this.pan(direction);
		this.point(time);
	}

	press(event) {
		const sideways = direction => event.shiftKey ? this.pan(direction) : this.advance(direction);
		const action = {
			ArrowLeft: () => sideways(-1),
			ArrowRight: () => sideways(1),
			"+": () => this.scale(1 / 4),
			"=": () => this.scale(1 / 4),
			"-": () => this.scale(4),
			Escape: () => this.zoom(0, this.end),
		}[event.key];

		if (!action || event.ctrlKey || event.altKey || event.metaKey)
			return;
		event.preventDefault();
		action();
	}
}

for (const element of document.querySelectorAll(".timeline"))
	element.timeline = new Timeline(element);
