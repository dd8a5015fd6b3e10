// A table that sorts, filters and answers to the arrow keys. It draws its rows a batch at a time.
//
// A column has a `title` and a `value(row)` to sort by (null sorts last), and perhaps `show(row)`,
// `hint(row)` and a `kind`: "number" (the default), "name" or "text". `choose(row, event)` is called
// on a click or Enter. The rows come sorted by the column whose index is `sortedBy`, if any.
class Table {
  static BATCH = 50;

  constructor(box, { columns, rows, sortedBy = null, choose = () => {} }) {
    Object.assign(this, { box, columns, rows, sortedBy, choose });
    this.isDescending = true;
    this.accepts = () => true;
    this.headings = columns.map((column, index) => {
      const button = make("button", { onclick: () => this.sort(index) }, column.title);
      return make(`th.${column.kind ?? "number"}`, { scope: "col" }, button);
    });
    this.body = make("tbody");
    box.append(make("table", {}, make("thead", {}, make("tr", {}, ...this.headings)), this.body));
    box.addEventListener("scroll", () => {
      if (box.scrollTop + 2 * box.clientHeight > box.scrollHeight) this.drawBatch();
    });
    const step = (count) => (event) => this.focusRow(event.target.sectionRowIndex + count);
    onKeys(this.body, {
      ArrowDown: step(1),
      ArrowUp: step(-1),
      PageDown: step(10),
      PageUp: step(-10),
      Home: () => this.focusRow(0),
      End: () => this.focusRow(this.body.rows.length - 1),
      Enter: (event) => choose(this.shown[event.target.sectionRowIndex], event),
    });
    this.draw();
  }

  sort(index) {
    const { value, kind = "number" } = this.columns[index];
    this.isDescending = index === this.sortedBy ? !this.isDescending : kind === "number";
    this.sortedBy = index;
    const sign = this.isDescending ? -1 : 1;
    this.rows = this.rows
      .map((row) => [value(row), row])
      .sort(([a], [b]) => (a === null) - (b === null) || sign * ((a > b) - (a < b)))
      .map(([, row]) => row);
    this.draw();
  }

  // Returns how many rows pass.
  filter(accepts) {
    this.accepts = accepts;
    this.draw();
    return this.shown.length;
  }

  mark(row) {
    this.marked = row;
    for (const line of this.body.rows)
      line.classList.toggle("marked", this.shown[line.sectionRowIndex] === row);
  }

  focusRow(index) {
    if (index >= this.body.rows.length - 1) this.drawBatch();
    const line = this.body.rows[Math.max(0, Math.min(index, this.body.rows.length - 1))];
    if (!line) return;
    this.body.querySelector("[tabindex='0']").tabIndex = -1;
    line.tabIndex = 0;
    line.focus();
    reveal(this.box, line, this.headings[0].offsetHeight);
  }

  draw() {
    const order = this.isDescending ? "descending" : "ascending";
    this.headings.forEach((heading, index) =>
      heading.setAttribute("aria-sort", index === this.sortedBy ? order : "none"),
    );
    this.shown = this.rows.filter(this.accepts);
    this.body.replaceChildren();
    this.box.scrollTop = 0;
    this.drawBatch();
  }

  drawBatch() {
    const first = this.body.rows.length;
    this.shown.slice(first, first + Table.BATCH).forEach((row, index) => {
      const line = make(
        row === this.marked ? "tr.marked" : "tr",
        { tabIndex: first + index ? -1 : 0, onclick: (event) => this.choose(row, event) },
        ...this.columns.map(({ kind = "number", value, show = value, hint }) =>
          make(`td.${kind}`, hint ? { title: hint(row) } : {}, show(row) ?? ""),
        ),
      );
      this.body.append(line);
    });
  }
}
