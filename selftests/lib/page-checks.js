// SPDX-License-Identifier: GPL-2.0
// Uses a page as a person would, for browser.sh. The recordings are those of
// synth-game.c and synth-recording.c.
"use strict";

const findings = [];
const all = selector => Array.from(document.querySelectorAll(selector));
const form = document.querySelector("form");
const figure = title => all("figure").find(f => f.firstChild.textContent.startsWith(title));
const table = title => all("h2").find(h => h.textContent === title).nextElementSibling.firstChild;
const column = (t, n) => Array.from(t.tBodies[0].rows, row => row.cells[n].textContent.trim());
const shown = () => [form.from.valueAsNumber, form.to.valueAsNumber];

function check(name, expected, actual) {
	findings.push(`@check|${name}|${JSON.stringify(expected)}|${JSON.stringify(actual)}`);
}

function show(from, to) {
	form.from.value = from;
	form.to.value = to;
	form.querySelector("button").click();
}

// A chart's plot starts after its axis, and ends 5 pixels short of the edge.
function xOf(title, time) {
	const [from, to] = shown();

	return 62 + (figure(title).querySelector(".plot").clientWidth - 67) * (time - from) / (to - from);
}

function mouse(type, title, time) {
	const canvas = Array.from(figure(title).querySelectorAll(".plot canvas")).pop();
	const box = canvas.getBoundingClientRect();

	canvas.dispatchEvent(new MouseEvent(type, {
		bubbles: true, clientX: box.x + xOf(title, time), clientY: box.y + 10,
	}));
}

function readAt(title, time) {
	mouse("mousemove", title, time);
	return Array.from(figure(title).querySelectorAll("b"), b => b.textContent.trim()).filter(Boolean);
}

// The strongly coloured pixels in a column of a plot.
function ink(title, time) {
	const canvas = figure(title).querySelector(".plot canvas");
	const { data } = canvas.getContext("2d").getImageData(xOf(title, time), 0, 1, canvas.height);
	let count = 0;

	for (let i = 0; i < data.length; i += 4)
		count += data[i + 3] > 50 && Math.abs(data[i] - data[i + 2]) > 40;
	return count;
}

const suites = {
	game() {
		check("it opens on the whole recording", [0, 4000], shown());
		check("eight points become the ratio of their sums", ["0.667"], readAt("Instructions per", 4));
		check("a lost millisecond shows from afar", true,
		      [499, 500, 501, 502, 503].some(time => ink("Samples", time) > 0));
		for (const [type, time] of [["mousedown", 1000], ["mousemove", 2000], ["mouseup", 2000]])
			mouse(type, "GPU units", time);
		check("dragging zooms", [10, 20], shown().map(time => Math.round(time / 100)));
		check("every chart has the same axis", 1, new Set(all("figure:not(.lane)").map(f =>
			Array.from(f.querySelectorAll(".dygraph-axis-label-x"), l => l.textContent).join())).size);
		show(0, 20);
		check("a millisecond has its own ratio", [["2"], ["0.5"], ["absent"]],
		      [0.5, 1.5, 3.5].map(time => readAt("Instructions per", time)));
		check("and its own units", ["10", "0", "0", "80"], readAt("GPU units", 7.5));
		show(0, 40);
		check("a line breaks where its figure is absent", [true, false],
		      [1.5, 12].map(time => ink("Instructions per", time) > 0));
		show(95, 325);
		check("the GPU's states are told apart",
		      ["shared", "running", "idle", "lost", "powered off"],
		      [101.5, 105.5, 115.5, 201, 315.5].flatMap(time => readAt("GPU", time)));
		for (let i = 0; i < 8; i++)
			form.closer.click();
		check("it zooms to one millisecond", 1, shown()[1] - shown()[0]);
		mouse("dblclick", "GPU units", shown()[0] + 0.5);
		check("a double click shows it all", [0, 4000], shown());
		check("a bar is as long as its share", 58, Math.round(all(".bar")
			.filter(bar => bar.textContent.startsWith("Arithmetic"))
			.map(bar => bar.querySelector(".track"))
			.map(track => 100 * track.firstChild.clientWidth / track.clientWidth)[0]));
	},

	comparison() {
		check("it says what it found", true, /was stalled/.test(all(".finding")[1].textContent));
		show(380, 440);
		check("the stalls are marked", [false, true, false],
		      [385, 410, 417].map(time => ink("Stalls", time) > 0));
		check("both sides are read at once", "72 \u2192 34.3", readAt("GPU units", 402.5)[0]);
		table("Moved most").querySelectorAll("button")[3].click();
		table("Moved most").querySelectorAll("button")[3].click();
		check("numbers sort by value", ["-66.7%", "-66.7%", "-56.1%", "-46.6%", "+222.2%"],
		      column(table("Moved most"), 3));
	},

	hostile() {
		const named = ["By process", "By region", "By function", "By line"]
			.map(title => column(table(title), 0).some(name => name.includes("<script>hacked=1")));

		check("no name ran", "undefined", typeof hacked);
		check("no name became an element", 0, all("img").length);
		check("names are shown as they are", [true, true, true, true], named);
		check("also in a chart's key", true, figure("Temperature").textContent.includes("<img src=x"));
		table("By process").querySelectorAll("button")[1].click();
		check("a table sorts", ["101", "100"], column(table("By process"), 1));
	},

	long() {
		const started = performance.now();

		check("it opens on ten minutes", [0, 600000], shown());
		check("four CPUs of each type are busy", ["400", "400"], readAt("CPU time", 300000));
		show(599990, 599991);
		check("it zooms to a millisecond near the end", ["0.5", "0.5"], readAt("Instructions per", 599990.5));
		form.all.click();
		findings.push(`@note|ready after ${Math.round(started)} ms; ` +
			      `two zooms took ${Math.round(performance.now() - started)} ms`);
	},
};

function runSuite(name) {
	try {
		suites[name]();
	} catch (error) {
		errors.push(String(error));
	}
	check("no script failed", [], errors);
	check("nothing is loaded from elsewhere", 0, all("[src], [href]").length);
	document.documentElement.textContent = ["", ...findings, "@done", ""].join("\n");
}
