// The answer, the totals, the reasons for doubt, and the stall chart.
const spelt = (name) =>
  name.replaceAll("_", " ").replace(/\b(l\d[di]?|llc|[di]?tlb|dram)\b/g, (word) => word.toUpperCase());
const sideNames = isDiff ? ["base", "new"] : [""];

function figure(id, title, value, detail) {
  const parts = [make("dt", {}, title), make("dd.value", {}, value), make("dd.detail", {}, detail)];
  return make("div", { id: `total-${id}` }, ...parts);
}

function metricFigure(metric) {
  const values = totals.map((costs) => metricOf(costs, metric));
  const value = data.has_verdict
    ? make(`span.${verdict(growth(totals, metric))}`, {}, units.change(...values))
    : values.map(units.count).join(" → ");
  return figure(metric, spelt(metric), value, values.map(units.exact).join(" → "));
}

function showTotals() {
  const shown = hasCycles
    ? ["cycles", "instructions", ...events.map((event) => event.name)]
    : data.metrics;
  const figures = shown.map(metricFigure);
  if (hasCycles && leadTotals.every(Boolean)) {
    const rates = totals.map((costs) => ipc(costs).toFixed(2)).join(" → ");
    const times = data.sides.map((side) => side.time).join(" → ");
    figures.splice(2, 0, figure("ipc", "IPC", rates, ""));
    figures.splice(1, 0, figure("time", "estimated time", times, ""));
  }
  byId("totals").append(...figures);
}

function causeRow(cause) {
  const values = totals.map((costs) => stallOf(costs, cause));
  const details = data.sides.at(-1).details.filter(([stall]) => stall === cause.name);
  const finer = details
    .filter(([, , cycles]) => cycles >= leadTotals.at(-1) / 1000)
    .sort((a, b) => b[2] - a[2])
    .map(([, name, cycles]) => `${spelt(name)} ${units.share(cycles, leadTotals[0])}`);
  const amounts = values.map((cycles) =>
    make("td.number", { title: units.exact(cycles) }, units.count(cycles)),
  );
  const difference = values[1] - values[0];
  const comparison = isDiff
    ? make(`td.number.${verdict(difference)}`, {}, units.difference(difference))
    : make("td.number", {}, units.share(values[0], leadTotals[0]));
  const label = make("td", {}, swatch(causeColour(cause)), cause.phrase);
  const rest = make("td.name.faint", {}, isDiff || details.length < 2 ? "" : finer.join(" · "));
  return make("tr", {}, label, ...amounts, comparison, rest);
}

function showCauses() {
  const longest = Math.max(...leadTotals);
  byId("causes").hidden = !hasCycles || !longest;
  totals.forEach((costs, side) => {
    const label = isDiff ? make("span.side", {}, sideNames[side]) : null;
    byId("cause-bars").append(make("div.labelled", {}, label, causeBar(costs, longest)));
  });
  const weight = (cause) =>
    Math.abs(stallOf(totals.at(-1), cause) - (isDiff ? stallOf(totals[0], cause) : 0));
  const ranked = causes
    .filter((cause) => totals.some((costs) => stallOf(costs, cause)))
    .sort((a, b) => weight(b) - weight(a));
  const titles = ["", "base", "new", "change", ""].map((text) => make("td.number.faint", {}, text));
  byId("cause-rows").append(...(isDiff ? [make("tr", {}, ...titles)] : []), ...ranked.map(causeRow));
}

function showSummary() {
  byId("answer").textContent = data.answer;
  data.sides.forEach(({ command, provenance }, side) => {
    const label = () => (isDiff ? make("span.side", {}, sideNames[side]) : null);
    byId("commands").append(make("div.labelled", {}, label(), make("code", {}, command)));
    byId("provenance").append(make("div.labelled", {}, label(), provenance));
  });
  const item = (text) => make("li", {}, text);
  byId("warnings").append(...data.warnings.map((text) => item(`Warning: ${text}`)));
  byId("notes").append(...data.notes.map(item));
  byId("omissions").append(...data.omissions.map(item));
  byId("omitted").hidden = !data.omissions.length;
  showTotals();
  showCauses();
}
