// A function's source and assembly with their costs; in a diff, both versions side by side.
const FIRST_EVENT = 6; // in a row

const countCell = (count) =>
  make("td.number", count ? { title: units.exact(count) } : {}, count ? units.count(count) : "");

// A row's kind is "title", "source" or "asm". `hottest` has the highest cost of each kind.
function listingRow(row, whole, hottest, shownEvents) {
  const [kind, label, text, executions, cost = 0, causeIndex] = row;
  const cause = cost >= whole / 100 ? causes[causeIndex] : null;
  const share = make("td.number.heat", {}, cost ? units.share(cost, whole) : "");
  const causeCell = make("td", {}, ...(cause ? [swatch(causeColour(cause)), cause.name] : []));
  const cells = [
    styled(share, { "--heat": percent((0.45 * cost) / (hottest[kind] || 1)) }),
    countCell(cost),
    hasCycles ? causeCell : null,
    countCell(executions),
    ...shownEvents.map((event) => countCell(row[FIRST_EVENT + event.index])),
    make("td.number.label", {}, label),
    make("td.code", {}, text),
  ];
  return Object.assign(make(`tr.${kind}`, {}, ...cells), { cost });
}

// The keys n and p walk through the rows that show, from the costliest down.
function walkHotRows(box, lines) {
  let current = null;
  const walk = (step) => {
    const hasAssembly = byId("show-assembly").checked || !lines.some((l) => l.matches(".source"));
    const ranked = lines.filter((l) => l.cost && l.matches(hasAssembly ? ".asm" : ".source"));
    ranked.sort((a, b) => b.cost - a.cost);
    const line = ranked[Math.max(0, ranked.indexOf(current) + step)];
    if (!line) return;
    current?.classList.remove("marked");
    (current = line).classList.add("marked");
    box.scrollTop = line.offsetTop - box.clientHeight / 2;
  };
  onKeys(box, { n: () => walk(1), p: () => walk(-1) });
  return walk;
}

function listingBox(rows, whole) {
  const hottest = {};
  for (const [kind, , , , cost = 0] of rows) hottest[kind] = Math.max(hottest[kind] ?? 0, cost);
  const occurs = (event) => rows.some((row) => row[FIRST_EVENT + event.index]);
  const shownEvents = isDiff ? [] : events.filter(occurs);
  const lines = rows.map((row) => listingRow(row, whole, hottest, shownEvents));
  const heading = (title) => make(title === "cause" ? "th" : "th.number", { scope: "col" }, title);
  const titles = ["share", lead, ...(hasCycles ? ["cause"] : []), "runs"];
  const eventHeading = (event) => Object.assign(heading(event.heading), { title: event.description });
  const headings = [...titles.map(heading), ...shownEvents.map(eventHeading), heading(""), heading("")];
  const head = make("thead", {}, make("tr", {}, ...headings));
  const table = make("table", {}, head, make("tbody", {}, ...lines));
  const box = make("div.box.listing", { tabIndex: 0, ariaLabel: "Annotated code" }, table);
  box.classList.toggle("has-source", "source" in hottest);
  box.walk = walkHotRows(box, lines);
  return box;
}

function listingPane(shown, side) {
  const listing = shown.listings?.[side];
  const pane = make("div.pane", {}, isDiff ? make("h3", {}, sideNames[side]) : null);
  const say = (...texts) =>
    pane.append(make("ul.notice", {}, ...texts.map((text) => make("li", {}, text))));
  if (!shown.costs[side]) say("It did not run as a function of its own.");
  else if (!listing) say("Its code was left out of this page. takt annotate --function shows it.");
  else {
    say(...new Set(listing.notes));
    pane.append(listingBox(listing.rows, metricOf(shown.costs[side], lead)));
  }
  return pane;
}

function showListing(shown) {
  byId("code-name").textContent = shown.name;
  byId("code-where").textContent = shown.where;
  byId("panes").replaceChildren(...data.sides.map((_, side) => listingPane(shown, side)));
  for (const box of byId("panes").querySelectorAll(".listing")) box.walk(1);
}

function applyAssemblyChoice() {
  byId("panes").classList.toggle("source-only", !byId("show-assembly").checked);
}
