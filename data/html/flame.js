// The flame graph, with callers on top. Only frames that are wide enough to see are drawn.
class Flame {
  static ROW = 20; // pixels, as is the next
  static NARROWEST = 2;

  // `open(function)` shows a function's code.
  constructor(open) {
    this.box = byId("flame");
    this.side = data.sides.length - 1;
    this.query = "";
    this.nodes = Flame.readTree();
    this.root = this.zoomed = this.current = this.nodes[0];

    const nodeAt = (event) => this.nodes[event.target.dataset.node];
    const openCurrent = (event) => this.current.function && open(this.current.function, event);
    this.box.onclick = (event) => nodeAt(event) && this.zoom(nodeAt(event));
    this.box.onmousemove = (event) => this.describe(nodeAt(event) ?? this.current);
    this.box.onmouseleave = () => this.describe(this.current);
    onKeys(this.box, {
      ArrowUp: () => this.moveTo(this.current.parent),
      ArrowDown: () => this.moveTo(this.visibleChildren(this.current)[0]),
      ArrowLeft: () => this.moveAlong(-1),
      ArrowRight: () => this.moveAlong(1),
      Enter: () => this.zoom(this.current),
      Backspace: () => this.zoom(this.zoomed.parent ?? this.root),
      Escape: () => this.zoom(this.root),
      c: openCurrent,
    });
    byId("flame-code").onclick = openCurrent;
    byId("flame-reset").onclick = () => this.zoom(this.root);
    byId("flame-doubt").textContent = data.tree_doubt ?? "";
    byId("flame-side").hidden = !isDiff;
    byId("flame-side").onchange = (event) => {
      this.side = Number(event.target.value);
      this.layOut();
      this.search(this.query);
      this.zoom(this.root);
    };
    const field = byId("flame-search");
    field.oninput = () => this.search(field.value);
    onKeys(field, { Enter: () => this.nextMatch(), ArrowDown: () => this.box.focus() });
    addEventListener("resize", () => this.draw());
    this.layOut();
    this.draw();
  }

  // A parent comes before its children, so no pass needs recursion.
  static readTree() {
    const nodes = [];
    for (const [parentIndex, functionIndex, ...costs] of data.tree) {
      const parent = nodes[parentIndex];
      const depth = parent ? parent.depth + 1 : 0;
      const node = { id: nodes.length, parent, depth, costs, children: [] };
      node.function = functions[functionIndex];
      parent?.children.push(node);
      nodes.push(node);
    }
    return nodes;
  }

  cost(node) {
    return node.costs[this.side];
  }

  layOut() {
    this.root.start = 0;
    for (const node of this.nodes) {
      let start = node.start;
      for (const child of node.children.sort((a, b) => this.cost(b) - this.cost(a))) {
        child.start = start;
        start += this.cost(child);
      }
    }
  }

  visibleChildren(node) {
    return node.children.filter((child) => this.frames.has(child));
  }

  // A cause says little about a function that only calls others, so that stays pale. In a diff, the
  // hue is the direction of the change and the strength is its share of the frame.
  paint(node) {
    const pale = { "--hue": "var(--other)", "--strength": "22%" };
    if (!isDiff) {
      const own = node.function?.costs[0];
      if (metricOf(own, lead) < 0.02 * node.costs[0]) return pale;
      return { "--hue": causeColour(mainCause(own)) };
    }
    const [base, next] = node.costs;
    const change = (next - base) / (Math.max(base, next) || 1);
    if (Math.abs(change) < 0.005) return pale;
    const strength = percent(0.16 + 0.44 * Math.sqrt(Math.abs(change)));
    return { "--hue": `var(--${verdict(change)})`, "--strength": strength };
  }

  frameOf(node, left, width, pixels) {
    const frame = make("div.frame", { id: `frame-${node.id}`, role: "treeitem" });
    frame.ariaLevel = node.depth + 1;
    frame.ariaLabel = node.function?.name ?? "all";
    if (width * pixels > 28) frame.textContent = frame.ariaLabel;
    frame.dataset.node = node.id;
    frame.classList.toggle("above", node.depth < this.zoomed.depth);
    if (this.query) frame.classList.add(node.matches ? "match" : "dim");
    const place = { left: percent(left), width: percent(width), top: `${node.depth * Flame.ROW}px` };
    return styled(frame, { ...place, ...this.paint(node) });
  }

  draw() {
    const pixels = this.box.clientWidth;
    const whole = this.cost(this.zoomed) || 1;
    this.frames = new Map();
    for (let node = this.zoomed; node; node = node.parent)
      this.frames.set(node, this.frameOf(node, 0, 1, pixels));
    let deepest = this.zoomed.depth;
    for (const pending = [...this.zoomed.children]; pending.length; ) {
      const node = pending.pop();
      const width = this.cost(node) / whole;
      if (width * pixels < Flame.NARROWEST) continue;
      const left = (node.start - this.zoomed.start) / whole;
      this.frames.set(node, this.frameOf(node, left, width, pixels));
      deepest = Math.max(deepest, node.depth);
      for (const child of node.children) pending.push(child);
    }
    const sheet = styled(make("div.sheet"), { height: `${(deepest + 1) * Flame.ROW}px` });
    for (const frame of this.frames.values()) sheet.append(frame);
    this.box.replaceChildren(sheet);
    byId("flame-reset").disabled = this.zoomed === this.root;
    this.moveTo(this.frames.has(this.current) ? this.current : this.zoomed);
  }

  zoom(node) {
    this.zoomed = this.current = node;
    this.draw();
  }

  moveTo(node) {
    if (!node) return;
    this.frames.get(this.current)?.classList.remove("current");
    this.current = node;
    const frame = this.frames.get(node);
    frame.classList.add("current");
    this.box.setAttribute("aria-activedescendant", frame.id);
    byId("flame-code").disabled = !node.function;
    reveal(this.box, frame);
    this.describe(node);
  }

  moveAlong(step) {
    const row = [...this.frames.keys()].filter((node) => node.depth === this.current.depth);
    row.sort((a, b) => a.start - b.start);
    this.moveTo(row[row.indexOf(this.current) + step]);
  }

  describe(node) {
    const [base, next] = node.costs;
    const amount = isDiff
      ? `${units.count(base)} → ${units.count(next)} ${lead} (${units.change(base, next)})`
      : `${units.count(base)} ${lead}, ${units.share(base, leadTotals[0])} of all`;
    const name = node.function?.name ?? "";
    byId("flame-status").replaceChildren(make("b", {}, amount), make("code", {}, name));
  }

  // A match within another match adds nothing to their share.
  search(text) {
    this.query = text.trim().toLowerCase();
    this.matches = [];
    for (const node of this.nodes) {
      node.matches = this.query !== "" && Boolean(node.function?.searchText.includes(this.query));
      node.isCovered = Boolean(node.parent?.matches || node.parent?.isCovered);
      if (node.matches && !node.isCovered && this.cost(node)) this.matches.push(node);
    }
    this.matches.sort((a, b) => this.cost(b) - this.cost(a));
    const sum = this.matches.reduce((total, node) => total + this.cost(node), 0);
    const found = sum ? `${units.share(sum, leadTotals[this.side])} of ${lead}` : "no match";
    byId("flame-found").textContent = this.query ? found : "";
    this.draw();
  }

  nextMatch() {
    if (this.matches?.length)
      this.zoom(this.matches[(this.matches.indexOf(this.zoomed) + 1) % this.matches.length]);
  }
}
