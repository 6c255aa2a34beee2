// SPDX-License-Identifier: GPL-2.0
// Uses a page as a person would, for browser.sh. The recordings are those of
// synth-game.c and synth-recording.c.
"use strict";

const findings = [];
const all = selector => Array.from(document.querySelectorAll(selector));
const form = document.querySelector(".controls"), flameForm = document.querySelector(".flame form");
const figure = title => all("[data-process]:not([hidden]) figure").find(f => f.firstChild.textContent.startsWith(title));
const table = title => all("h2").find(h => h.textContent === title).nextElementSibling.firstChild;
const column = (t, n) => Array.from(t.tBodies[0].rows, row => row.cells[n].textContent.trim());
const headed = (t, heading) =>
	column(t, Array.from(t.tHead.rows[0].cells, cell => cell.textContent.trim()).indexOf(heading));
const plot = title => figure(title).querySelector(".plot");
const frame = name => all(".frames button").find(button => button.textContent === name);
const frameShare = name => Math.round(100 * frame(name).offsetWidth / frame("all").offsetWidth);
const textOf = selector => document.querySelector(selector).textContent;
const channels = colour => colour.match(/\d+/g).slice(0, 3).map(Number);
const shown = () => [form.from.valueAsNumber, form.to.valueAsNumber];

let suite;

function check(name, expected, actual) {
	findings.push(`@check|${suite}: ${name}|${JSON.stringify(expected)}|${JSON.stringify(actual)}`);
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

function devtools(method, params) {
	return new Promise(resolve => {
		window.devtoolsDone = resolve;
		askDevtools(JSON.stringify([method, params]));
	});
}

// The page follows some things a moment later. If it never does, the next check fails.
async function until(condition) {
	for (let tries = 0; tries < 200 && !condition(); tries++)
		await new Promise(resolve => setTimeout(resolve, 50));
}

function placeOf(title, time) {
	plot(title).scrollIntoView({ block: "center" });
	const box = plot(title).getBoundingClientRect();

	return { x: box.x + xOf(title, time), y: box.y + 10 };
}

const mouse = (type, place, clickCount = 1) =>
	devtools("Input.dispatchMouseEvent", { type, ...place, button: "left", clickCount });
const touch = (type, ...touchPoints) => devtools("Input.dispatchTouchEvent", { type, touchPoints });

async function press(...keys) {
	for (const key of keys) {
		const text = { Enter: "\r" }[key] ?? (key.length === 1 ? key : "");
		const windowsVirtualKeyCode = { Tab: 9, Enter: 13 }[key];

		await devtools("Input.dispatchKeyEvent", { type: "keyDown", key, text, windowsVirtualKeyCode });
	}
}

function readings(title) {
	return Array.from(figure(title).querySelectorAll("b"), b => b.textContent.trim()).filter(Boolean);
}

function readAt(title, time) {
	plot(title).dispatchEvent(new PointerEvent("pointermove", { clientX: placeOf(title, time).x }));
	return readings(title);
}

function choose(field, value) {
	field.value = value;
	for (const type of ["input", "change"])
		field.dispatchEvent(new Event(type, { bubbles: true }));
}

// The contrast of two colours, as WCAG 2 defines it.
function contrast(...colours) {
	const linear = value => value < 11 ? value / 3295 : ((value / 255 + 0.055) / 1.055) ** 2.4;
	const [low, high] = colours.map(colour => channels(colour).map(linear))
		.map(([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05).sort();

	return high / low;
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
	async game() {
		check("it opens on the whole recording", [0, 4000], shown());
		check("eight points become the ratio of their sums", ["0.667"], readAt("Instructions per", 4));
		check("a lost millisecond shows from afar", true,
		      [499, 500, 501, 502, 503].some(time => ink("Samples", time) > 0));
		for (const [type, time] of [["mousePressed", 1000], ["mouseMoved", 2000], ["mouseReleased", 2000]])
			await mouse(type, placeOf("GPU units", time));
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
		show(50, 51);
		form.earlier.click();
		check("and goes earlier from there", [49, 50], shown());
		show(3990, 9000);
		check("a window is cut to the recording", [3990, 4000], shown());
		for (const type of ["mousePressed", "mouseReleased"])
			await mouse(type, placeOf("GPU units", 3995), 2);
		check("a double click shows it all", [0, 4000], shown());
		check("a bar is as long as its share", 58, Math.round(all(".bar")
			.filter(bar => bar.textContent.startsWith("Arithmetic"))
			.map(bar => bar.querySelector(".track"))
			.map(track => 100 * track.firstChild.clientWidth / track.clientWidth)[0]));
	},

	async keyboard() {
		show(0, 20);
		form.all.focus();
		await press("Tab");
		check("Tab reaches a chart", "plot", document.activeElement.className);
		await press("ArrowRight", "ArrowRight");
		check("arrows read it", ["1 to 2 ms", "0.5"], [form.detail.value, ...readings("Instructions per")]);
		check("a cursor marks that time", true,
		      Math.abs(plot("GPU units").querySelector(".cursor").offsetLeft - xOf("GPU units", 1)) < 2);
		await press("+");
		check("+ zooms, and the reading stays", [1, 6, "0.5"], [...shown(), ...readings("Instructions per")]);
		show(100, 120);
		check("a reading that leaves the view clears", [], readings("Instructions per"));
		await press("Escape");
		check("Escape shows it all", [0, 4000], shown());
	},

	// A frame has 30 samples of 1000 cycles in draw(), and 10 in update().
	async profile() {
		const hottest = table("Hottest functions");

		check("it opens with the hottest function", true,
		      all(".finding").some(p => p.textContent === "75.0% of cycles is in draw (game)."));
		check("a short recording opens at its finest", "1 ms a point", form.detail.value);
		check("their table is on the first screen", true, hottest.getBoundingClientRect().bottom < 600);
		check("it has shares and counts", [["75.0%", "25.0%"], ["1,800,000", "600,000"]],
		      [headed(hottest, "cycles, share"), headed(hottest, "cycles").map(n => n.replace("~", ""))]);
		check("frames are as wide as their shares", [75, 25], ["draw", "update"].map(frameShare));
		show(100, 200);
		check("the flame graph follows the window", "From 100 to 200 ms: 200 samples.", textOf(".scope"));
		flameForm.find.focus();
		await press("U", "p");
		check("a search gives its share", true, textOf(".scope").endsWith("matches 25.0%."));
		check("and marks its frames", ["update"], all(".match").map(button => button.textContent));
		await press("Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowRight");
		check("keys move between frames", "25.0%, ~50 k cycles, 50 samples: update", textOf(".reading"));
		await press("Enter");
		check("and zoom to one", [100, undefined], [frameShare("update"), frame("draw")]);
		all("nav a").find(link => link.textContent === "By process").click();
		check("a link leads to its section", "By process", document.activeElement.textContent);
		await until(() => location.hash.includes("frame"));
		check("the address has the view", true, location.hash.startsWith("#100-200&find=Up&frame="));
	},

	async reloaded() {
		check("the view is the same", [100, 200, "Up", 100],
		      [...shown(), flameForm.find.value, frameShare("update")]);
		check("with the data from the end of the page", ["1 ms a point", true],
		      [form.detail.value, textOf(".scope").startsWith("From 100 to 200 ms: 200 samples.")]);
		location.hash = "0-40&find=draw";
		await until(() => shown()[1] === 40);
		check("another address is followed", "From 0 to 40 ms: 80 samples. The search matches 75.0%.",
		      textOf(".scope"));
	},

	async phone() {
		const heights = () => all("figure").map(f => f.offsetHeight);

		await devtools("Emulation.setDeviceMetricsOverride",
			       { width: 400, height: 800, deviceScaleFactor: 1, mobile: true });
		await devtools("Emulation.setTouchEmulationEnabled", { enabled: true });
		await until(() => plot("CPU time").querySelector("canvas").offsetWidth < 400);
		check("nothing is wider than the screen", 400, document.documentElement.scrollWidth);
		const before = heights();

		show(0, 100);
		await touch("touchStart", placeOf("CPU time", 50));
		await touch("touchEnd");
		check("a tap reads both kinds of core", ["100", "100"], readings("CPU time"));
		check("no chart moves for it", before, heights());
		await touch("touchStart", placeOf("CPU time", 20));
		await touch("touchMove", placeOf("CPU time", 60));
		await touch("touchEnd");
		check("a finger's drag zooms", [20, 60], shown());
		const rows = table("By process");

		rows.parentNode.scrollLeft = 300;
		check("row names stay in view", [300, rows.parentNode.getBoundingClientRect().x],
		      [rows.parentNode.scrollLeft, rows.rows[1].cells[0].getBoundingClientRect().x]);
	},

	async dark() {
		await devtools("Emulation.setEmulatedMedia",
			       { features: [{ name: "prefers-color-scheme", value: "dark" }] });
		const paper = getComputedStyle(document.body).backgroundColor;

		check("the page is dark", true, contrast(paper, "rgb(0, 0, 0)") < 1.5);
		check("all text stands out from it", [],
		      ["td", "th button", ".note", "nav a", "button.key", ".dygraph-axis-label"].filter(selector =>
			      contrast(paper, getComputedStyle(all(selector)[0]).color) < 4.5));
	},

	processes() {
		const cpuTime = () => readAt("CPU time", 50);

		check("a CPU run says nothing of a GPU", false, /GPU|Bound by/.test(document.body.innerText));
		check("each process has half of the time", ["50.0%", "50.0%"],
		      headed(table("By process"), "task-clock, share"));
		choose(form.process, Array.from(form.process).find(o => o.text === "worker (101)").value);
		check("one process is shown alone", ["100"], cpuTime());
		check("on its own kind of core", [false, true],
		      ["a55", "a76"].map(core => figure("CPU time").firstChild.textContent.includes(core)));
		choose(form.process, "");
		check("and then all again", ["100", "100"], cpuTime());
	},

	// draw() has twice the samples in B, and update() as many.
	change() {
		const [red, , blue] = channels(frame("draw").style.backgroundColor);

		check("what rose is red", true, red > blue + 100);
		check("what did not is grey", 1, new Set(channels(frame("update").style.backgroundColor)).size);
		check("the change is given", true, frame("draw").title.includes("30 k \u2192 60 k cycles per frame (+100.0%)"));
		check("widths are B's", 86, frameShare("draw"));
		choose(flameForm.widths, "A");
		check("or A's", 75, frameShare("draw"));
	},

	comparison() {
		check("it says what it found", true, /was stalled/.test(all(".finding")[1].textContent));
		check("text and picture count the same stalls", [true, "20 stretches in view"],
		      [document.body.innerText.includes("in 20 stretches"), ...readings("Stalls")]);
		show(380, 440);
		check("the stalls are marked", [false, true, false],
		      [385, 410, 417].map(time => ink("Stalls", time) > 0));
		check("both sides are read at once", "72 \u2192 34.3", readAt("GPU units", 402.5)[0]);
		table("Moved most").querySelectorAll("button")[3].click();
		table("Moved most").querySelectorAll("button")[3].click();
		check("numbers sort by value", ["-66.7%", "-66.7%", "+150.0%", "+222.2%", "from 0"],
		      column(table("Moved most"), 3));
	},

	async hostile() {
		await until(() => !all("table template").length);
		const named = ["By process", "By region", "By function", "By line"]
			.map(title => column(table(title), 0).some(name => name.includes("<script>hacked=1")));

		check("a long table gets all its rows", 300,
		      column(table("By function"), 0).filter(name => !/ on cortex-a\d+$/.test(name)).length);
		check("no name ran", "undefined", typeof hacked);
		check("no name became an element", 0, all("img").length);
		check("names are shown as they are", [true, true, true, true], named);
		check("also in a chart's key", true, figure("Temperature").textContent.includes("<img src=x"));
		check("and in a flame graph", true, all(".frames button").some(b => b.title.includes("<script>hacked=1")));
		table("By process").querySelectorAll("button")[1].click();
		check("a table sorts", ["101", "100"], column(table("By process"), 1));
	},

	// Each frame has 9,990 samples of 1000 cycles in draw() and 10 in update(), so 600,000 in all.
	crowded() {
		check("the whole has every sample", "The whole recording: 600,000 samples.", textOf(".scope"));
		show(100, 120);
		check("a window is not widened, and says that it has a choice",
		      "From 100 to 120 ms: 5,000 samples, a random one in 2 of those taken.", textOf(".scope"));
		check("which stands for all", "100.0%, ~10 M cycles, 5,000 samples: all", textOf(".reading"));
	},

	long() {
		const [{ loadEventEnd }] = performance.getEntriesByType("navigation"), started = performance.now();

		check("it opens on ten minutes", [0, 600000], shown());
		check("four CPUs of each type are busy", ["400", "400"], readAt("CPU time", 300000));
		check("the flame graph has samples", true, all(".frames button").length > 20);
		show(599990, 599991);
		check("it zooms to a millisecond near the end", ["0.5", "0.5"], readAt("Instructions per", 599990.5));
		check("and so does the flame graph", true, textOf(".scope").startsWith("From 599990 to 599991 ms"));
		form.all.click();
		findings.push(`@note|ready after ${Math.round(loadEventEnd)} ms; ` +
			      `two zooms took ${Math.round(performance.now() - started)} ms`);
	},
};

async function runSuite(name) {
	suite = name;
	try {
		await suites[name]();
	} catch (error) {
		errors.push(error.stack);
	}
	check("no script failed", [], errors);
	check("nothing is loaded from elsewhere", 0, all("[src], [href]:not([href^='#'])").length);
	return [...findings, "@done"].join("\n");
}
