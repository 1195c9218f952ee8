"use strict";
// Text from the report is only ever put in text nodes.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const PAGE_SIZE = 100;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const rounded = (number) => grouped(Number(number.toPrecision(3)));
const duration = (ms) => (ms < 1000 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`);

function size(bytes) {
  const units = ["KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length);
  return power === 0 ? counted(bytes, "byte") : `${rounded(bytes / 1024 ** power)} ${units[power - 1]}`;
}

function ranksText(ranks) {
  const runs = [];
  for (const rank of ranks) {
    if (runs.length && runs.at(-1)[1] === rank - 1) runs.at(-1)[1] = rank;
    else runs.push([rank, rank]);
  }
  const list = runs.map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return `${ranks.length === 1 ? "rank" : "ranks"} ${list.join(", ")}`;
}

// Stacks

const framesOf = (stack) => stack.map((position) => report.frames[position]);
const locationOf = (frame) =>
  frame.line ? `${frame.file}:${frame.line}` : `${frame.module}+${frame.offset}`;

// The innermost frame in the project's own sources, or failing that the best there is.
function mainFrame(frames) {
  return (
    frames.find((frame) => frame.source.length && !frame.file.startsWith("/")) ??
    frames.find((frame) => frame.line) ??
    frames[0]
  );
}

function whereText(stack) {
  const frame = mainFrame(framesOf(stack));
  return frame ? element("code", "faint", locationOf(frame)) : "";
}

function sourceView(frame) {
  const lines = frame.source.map((text, index) => {
    const number = frame.first_line + index;
    return element("div", number === frame.line ? "here" : "", element("span", "faint", number), text);
  });
  return element("pre", "", lines);
}

function stackView(stack) {
  const frames = framesOf(stack);
  const main = frames.indexOf(mainFrame(frames));
  return frames.map((frame, index) => {
    const title = element("summary", "", `#${index} ${frame.function || "??"} `,
      element("span", "faint", locationOf(frame)));
    if (!frame.source.length) return element("details", "frame bare", title);
    return Object.assign(element("details", "frame", title, sourceView(frame)), { open: index === main });
  });
}

function placeViews(places) {
  return places.flatMap((place) => [
    element("h3", "", [place.subject, place.role, place.api && `by ${place.api}`].filter(Boolean).join(" ")),
    ...stackView(place.stack),
  ]);
}

// Lists

// Its contents are made when it is first opened, so that long reports load at once.
function entry(title, contents, open = false) {
  const node = element("details", "entry", element("summary", "", title.flatMap((part) => [part, " "])));
  const fill = () => {
    if (node.open && node.children.length === 1) node.append(element("div", "", contents()));
  };
  node.addEventListener("toggle", fill);
  node.open = open;
  fill();
  return node;
}

function pagedList(items, view, whenEmpty = "") {
  const list = element("div", "", items.length ? "" : element("p", "faint", whenEmpty));
  const more = element("button", "", "Show more");
  let shown = 0;
  more.onclick = () => {
    list.append(...items.slice(shown, shown + PAGE_SIZE).map((item, index) => view(item, shown + index)));
    shown += PAGE_SIZE;
    more.hidden = shown >= items.length;
  };
  more.onclick();
  return element("div", "", list, more);
}

// Findings

function findingContents(finding) {
  const rule = report.rules.find(({ id }) => id === finding.rule);
  const details = finding.details.flatMap(({ label, text }) => [element("dt", "", label), element("dd", "", text)]);
  return [
    element("dl", "", details),
    ...stackView(finding.stack),
    ...placeViews(finding.related),
    rule && element("p", "faint", `${rule.explanation} `, element("b", "", "Fix: "), rule.fix),
  ];
}

function findingView(finding, open) {
  const facts = [
    finding.count > 1 && finding.kind !== "leak" && counted(finding.count, "time"),
    finding.ranks.length && ranksText(finding.ranks),
    finding.suppressed_by && `hidden by ${finding.suppressed_by}`,
  ];
  const title = [
    element("b", finding.severity, finding.severity.toUpperCase()),
    element("b", "", finding.rule),
    element("span", "", finding.api),
    whereText(finding.stack.length ? finding.stack : finding.related[0]?.stack ?? []),
    element("span", "faint", facts.filter(Boolean).join(" · ")),
    element("div", "", finding.message),
  ];
  return entry(title, () => findingContents(finding), open);
}

const allFindings = [...report.findings, ...report.suppressed];
const frameWords = report.frames.map((frame) =>
  `${frame.function} ${locationOf(frame)} ${frame.module}`.toLowerCase());

function mentions(finding, word) {
  const texts = [finding.rule, finding.kind, finding.api, finding.message, ...finding.details.map(({ text }) => text)];
  return (
    texts.some((text) => text.toLowerCase().includes(word)) ||
    [finding, ...finding.related].some(({ stack }) => stack.some((frame) => frameWords[frame].includes(word)))
  );
}

function showFindings() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const kind = byId("kind").value;
  const matching = allFindings.filter((finding) =>
    byId(finding.suppressed_by ? "suppressed" : finding.severity).checked &&
    (!kind || finding.kind === kind) &&
    words.every((word) => mentions(finding, word)));
  byId("matching").textContent = allFindings.length
    ? `Showing ${grouped(matching.length)} of ${counted(allFindings.length, "finding")}`
    : "Nothing was found.";
  byId("findings").replaceChildren(pagedList(matching, (finding, index) => findingView(finding, index === 0)));
}

function showLeaks() {
  const leaks = report.findings.filter(({ kind }) => kind === "leak").sort((a, b) => b.bytes - a.bytes);
  const checked = report.processes.every(({ finished }) => finished);
  const view = (leak) => entry(
    [element("b", leak.severity, size(leak.bytes)), element("span", "", `in ${counted(leak.count, "block")}`),
      element("b", "", leak.rule), whereText(leak.stack)],
    () => findingContents(leak));
  byId("leaks").append(
    pagedList(leaks, view, checked ? "None reported." : "Not checked where the run did not finish."));
}

// Memory

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function memoryChart(process) {
  const { memory, interval_ms: step } = process.history;
  const [left, right, top, bottom] = [80, 1070, 28, 230];
  const lastEnd = memory.at(-1).ms + step;
  const end = Math.max(lastEnd, process.duration_ms);
  const x = (ms) => left + ((right - left) * ms) / end;
  const y = (bytes) => bottom - ((bottom - top) * Math.max(bytes, 0)) / process.peak_bytes;
  const peakText = `peak ${size(process.peak_bytes)} at ${duration(process.peak_ms)}`;
  const chart = shape("svg", { viewBox: "0 0 1100 256", role: "img", "aria-label": `Device memory, ${peakText}` });

  for (const part of [0, 0.25, 0.5, 0.75, 1]) {
    const bytes = Math.round(process.peak_bytes * part);
    chart.append(
      shape("line", { class: "grid", x1: left, x2: right, y1: y(bytes), y2: y(bytes) }),
      shape("text", { x: left - 8, y: y(bytes) + 4, "text-anchor": "end" }, size(bytes)),
      shape("text", { x: x(end * part), y: bottom + 18, "text-anchor": "middle" }, duration(end * part)));
  }
  const steps = memory.map(({ ms, highest }) => `V${y(highest)}H${x(ms + step)}`).join("");
  chart.append(shape("path", { class: "area", d: `M${left} ${bottom}${steps}V${y(memory.at(-1).end)}H${right}V${bottom}Z` }));
  for (const { ms, highest } of memory) {
    chart.append(shape("rect", { class: "hover", x: x(ms), width: x(ms + step) - x(ms), y: top, height: bottom - top },
      shape("title", {}, `${duration(ms)}: up to ${size(highest)}`)));
  }
  const peakX = x(Math.floor(process.peak_ms / step) * step + step / 2);
  const anchor = peakX > (left + right) / 2 ? "end" : "start";
  chart.append(
    shape("circle", { class: "peak", cx: peakX, cy: top, r: 4 }),
    shape("text", { class: "peak", x: peakX, y: top - 10, "text-anchor": anchor }, peakText));
  return chart;
}

function siteView(site) {
  const part = (bytes, blocks, state) => (blocks ? `${size(bytes)} ${state} in ${counted(blocks, site.kind)}` : "");
  return entry(
    [element("b", "", part(site.live_bytes, site.live_blocks, "held")),
      element("span", "", part(site.freed_bytes, site.freed_blocks, "recently freed")), whereText(site.stack)],
    () => placeViews([{ role: "allocated", api: site.api, stack: site.stack }]));
}

function unfinishedViews({ threads = [], recently_freed: freed = [] }) {
  const callView = (call) => entry(
    [element("span", "", call.call), whereText(call.stack), call.returned ? "" : element("b", "error", "did not return")],
    () => stackView(call.stack));
  const freedView = (block) => entry(
    [element("code", "", block.address), element("span", "", block.description), whereText(block.related.at(-1).stack)],
    () => placeViews(block.related));
  const group = (title, items, view, open) => entry([element("b", "", title)], () => pagedList(items, view), open);
  return [
    ...threads.map(({ tid, calls }) =>
      group(`Last calls of thread ${tid}, latest first`, [...calls].reverse(), callView, !calls.at(-1).returned)),
    ...(freed.length ? [group("Recently freed, latest first", freed, freedView, false)] : []),
  ];
}

const detailed = report.processes.filter(({ history }) => history);

function showProcess() {
  const process = detailed[byId("process").selectedIndex];
  if (!process) return;
  const { history } = process;
  byId("memory").replaceChildren(
    process.peak_bytes > 0 ? memoryChart(process) : element("p", "faint", "No device memory was allocated."),
    element("h2", "", "The places that hold the most"),
    element("p", "faint", `When the log ends, ${size(history.live_bytes)} in ${counted(history.live_blocks, "allocation")}.`),
    pagedList(history.sites, siteView),
    process.finished ? "" : element("h2", "", "How the run ended"),
    ...unfinishedViews(history));
}

// The page

function showSummary() {
  const { summary, processes } = report;
  const names = [...new Set(processes.map(({ program }) => baseName(program)))];
  const subject = names.slice(0, 3).join(", ") + (processes.length > 1 ? ` · ${grouped(processes.length)} processes` : "");
  byId("subject").textContent = subject;
  document.title = `${counted(summary.errors, "error")} · ${subject} · hipcheck`;
  const total = (number, label, severity) =>
    element("div", "", element("b", number ? severity : "", grouped(number)), label);
  const peak = processes.reduce((most, { peak_bytes: bytes }) => Math.max(most, bytes), 0);
  byId("totals").append(
    total(summary.errors, "errors", "error"), total(summary.warnings, "warnings", "warning"),
    total(summary.notes, "notes", "note"), total(summary.suppressed, "suppressed"),
    total(summary.calls_checked, "calls checked"), element("div", "", element("b", "", size(peak)), "peak memory"));
  for (const { text, count } of summary.remarks) {
    byId("remarks").append(element("li", "", text, count > 1 ? ` (${counted(count, "time")})` : ""));
  }
  for (const { text, hits } of summary.suppressions) {
    if (!hits) byId("remarks").append(element("li", "faint", "unused suppression ", element("code", "", text)));
  }
}

for (const kind of [...new Set(allFindings.map(({ kind }) => kind))].sort()) byId("kind").add(new Option(kind));
for (const { program, pid, rank, finished } of detailed) {
  const name = `${baseName(program)}, ${rank === null ? `process ${pid}` : `rank ${rank}`}`;
  byId("process").add(new Option(finished ? name : `${name} (did not finish)`));
}
byId("process").hidden = report.processes.length < 2;
byId("process").onchange = showProcess;
byId("filters").oninput = showFindings;
byId("filters").onsubmit = (event) => event.preventDefault();
showSummary();
showFindings();
showLeaks();
showProcess();
