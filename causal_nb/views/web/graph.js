// The graph on its fixed layout, with zoom and pan.

import { clamp, div, iconButton, svg } from "./dom.js";
import { BACKWARD, FORWARD } from "./trace.js";

const CORNER = 12;
const LABEL_PLACES = [0.5, 0.38, 0.62, 0.26, 0.74]; // along an edge
const MOST_FAINT = 1000; // of a crowded graph's edges; beyond this only the lit nodes' are drawn

export class GraphView {
  constructor(trace, { onNode, onEdge, onBlank }) {
    Object.assign(this, { trace, onEdge, drawn: new Map(), roles: new Map() });
    this.nodes = trace.names.map((name, at) => this.makeNode(name, at, onNode));
    [this.faint, this.near] = [svg("path", { class: "faint" }), svg("path", { class: "faint near" })];
    [this.edges, this.lit, this.nodeLayer] = [svg("g"), svg("g"), svg("g", {}, this.nodes)];
    this.world = svg("g", {}, this.faint, this.near, this.edges, this.lit, this.nodeLayer);
    this.canvas = svg("svg", { class: "canvas", role: "img", "aria-label": "The graph" }, this.world);
    const zoom = div(
      "zoom",
      iconButton("plus", "Zoom in (+)", () => this.zoom(1.4)),
      iconButton("minus", "Zoom out (-)", () => this.zoom(1 / 1.4)),
      iconButton("fit", "Show the whole graph (0)", () => this.fit()),
    );
    this.element = div("graph", this.canvas, zoom);
    this.listen(onBlank);
    this.watcher = new ResizeObserver(() => this.moved || this.fit());
    this.watcher.observe(this.canvas);
  }

  makeNode(name, at, onNode) {
    const [[x, y], [width, height], lines] = [this.trace.centres[at], this.trace.sizes[at], this.trace.labels[at]];
    const onclick = (click) => {
      click.stopPropagation();
      if (!this.dragged) onNode(at);
    };
    return svg(
      "g",
      { class: "node", "data-name": name, style: `--x:${x}px;--y:${y}px`, onclick },
      svg("title", {}, name),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: CORNER }),
      lines.map((line, row) => svg("text", { y: 4.5 + 15 * (row - (lines.length - 1) / 2) }, line)),
      svg("text", { class: "badge", x: width / 2 + 1, y: height / 2 + 5 }),
    );
  }

  listen(onBlank) {
    const { canvas } = this;
    let from = null;
    canvas.addEventListener("pointerdown", (down) => {
      [from, this.dragged] = [{ x: down.clientX - this.x, y: down.clientY - this.y, down }, false];
    });
    canvas.addEventListener("pointermove", (move) => {
      if (!from || !move.buttons) return;
      this.dragged ||= Math.hypot(move.clientX - from.down.clientX, move.clientY - from.down.clientY) > 4;
      if (!this.dragged) return;
      canvas.setPointerCapture(move.pointerId);
      this.look(move.clientX - from.x, move.clientY - from.y, this.scale);
    });
    canvas.addEventListener("pointerup", () => (from = null));
    canvas.addEventListener("click", () => this.dragged || onBlank());
    canvas.addEventListener("wheel", (wheel) => {
      if (!wheel.ctrlKey && !wheel.metaKey) return; // a plain wheel scrolls the page
      wheel.preventDefault();
      const { left, top } = canvas.getBoundingClientRect();
      this.zoom(Math.exp(-clamp(wheel.deltaY, -40, 40) / 150), wheel.clientX - left, wheel.clientY - top);
    });
  }

  look(x, y, scale, moved = true) {
    Object.assign(this, { x, y, scale, moved });
    this.world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    // From afar, lit nodes grow so that their names can still be read.
    this.world.style.setProperty("--boost", scale < 0.62 ? 0.74 / scale : 1);
    this.world.style.setProperty("--thick", Math.max(1, 0.6 / scale));
    this.world.classList.toggle("small", scale < 0.8);
    this.world.classList.toggle("distant", scale < 0.3);
  }

  fit() {
    const [left, top, width, height] = this.trace.box;
    const { clientWidth: across, clientHeight: down } = this.canvas;
    const scale = Math.min(across / width, down / height, 1.35) || 1;
    this.look(across / 2 - scale * (left + width / 2), down / 2 - scale * (top + height / 2), scale, false);
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const change = clamp(this.scale * factor, 0.05, 4) / this.scale;
    this.look(x - change * (x - this.x), y - change * (y - this.y), change * this.scale);
  }

  // Bring a node into view, close enough to read.
  reveal(node) {
    if (!this.moved && this.scale >= 0.62) return;
    const [[x, y], scale] = [this.trace.centres[node], Math.max(this.scale, 0.9)];
    this.look(this.canvas.clientWidth / 2 - scale * x, this.canvas.clientHeight / 2 - scale * y, scale);
  }

  // `roles` and `badges` are by node. `strokes` is by pair, and is drawn even where there is no edge.
  draw({ roles, badges, strokes, focus }) {
    const { trace } = this;
    for (const node of new Set([...this.roles.keys(), ...roles.keys()])) {
      const [element, role] = [this.nodes[node], roles.get(node) ?? ""];
      if (role !== this.roles.get(node)) element.setAttribute("class", `node ${role}`);
      if (/focus|given|picked/.test(role) && this.scale < 0.62) this.nodeLayer.append(element);
      const badge = String(badges.get(node) ?? "");
      if (element.lastChild.textContent !== badge) element.lastChild.textContent = badge;
    }
    this.roles = roles;

    this.crowded = trace.edges.length > Math.max(60, 4 * trace.size, 1.2 * trace.finalEdges.size);
    const near = this.crowded
      ? focus.flatMap((node) => trace.neighbours(node).map((other) => trace.pair(node, other)))
      : [];
    this.sketch(this.faint, this.crowded && trace.edges.length <= MOST_FAINT ? trace.edges : []);
    this.sketch(this.near, near);
    this.edges.classList.toggle("quiet", focus.length > 1 && trace.edges.length > 1.6 * trace.size);
    const wanted = new Map();
    for (const pair of this.crowded ? [] : trace.edges) {
      const dim = trace.ends(pair).some((node) => roles.get(node) === "dim");
      wanted.set(pair, { look: `${dim ? "dim" : ""} ${trace.repairs.has(pair) ? "joining" : ""}` });
    }
    for (const [pair, stroke] of strokes) wanted.set(pair, stroke);
    this.drawEdges(wanted);
  }

  // Many edges as one path of straight lines.
  sketch(path, pairs) {
    const d = pairs
      .map(
        (pair) =>
          `M${this.trace
            .ends(pair)
            .map((node) => this.trace.centres[node])
            .join("L")}`,
      )
      .join("");
    if (d !== path.getAttribute("d")) path.setAttribute("d", d);
  }

  drawEdges(wanted) {
    for (const [pair, { element }] of this.drawn) {
      if (wanted.has(pair)) continue;
      element.remove();
      this.drawn.delete(pair);
    }
    for (const [pair, stroke] of wanted) {
      const [signature, old] = [`${this.trace.marks[pair]} ${stroke.look} ${stroke.label}`, this.drawn.get(pair)];
      if (old?.signature === signature) continue;
      old?.element.remove();
      this.drawn.delete(pair);
      const [element, spot] = this.makeEdge(pair, stroke);
      (stroke.look.includes("lit") ? this.lit : this.edges).append(element);
      this.drawn.set(pair, { element, signature, spot });
    }
  }

  makeEdge(pair, { look, label, width, tip }) {
    const { trace } = this;
    const [ends, mark, bend] = [trace.ends(pair), trace.marks[pair], trace.bends[pair] ?? 0];
    const [[x0, y0], [x1, y1]] = ends.map((node) => trace.centres[node]);
    const [cx, cy] = [(x0 + x1) / 2 - bend * (y1 - y0), (y0 + y1) / 2 + bend * (x1 - x0)];
    let head = "";
    const [start, end] = ends.map((node, side) => {
      const [[x, y], [across, down]] = [trace.centres[node], trace.sizes[node]];
      const length = Math.hypot(cx - x, cy - y) || 1;
      const [dx, dy] = [(cx - x) / length, (cy - y) / length];
      const outside = (out) =>
        Math.hypot(
          Math.max(0, out * Math.abs(dx) - across / 2 + CORNER),
          Math.max(0, out * Math.abs(dy) - down / 2 + CORNER),
        ) - CORNER;
      let rim = 1 / Math.max(Math.abs(dx) / (across / 2), Math.abs(dy) / (down / 2));
      for (let turn = 0; turn < 3; turn++) rim -= outside(rim) - 1; // in to the rounded corner
      const point = (out, aside = 0) => [x + (rim + out) * dx - aside * dy, y + (rim + out) * dy + aside * dx];
      if (mark !== (side ? FORWARD : BACKWARD)) return point(-0.5);
      const size = /lit|extra|reversed/.test(look) ? 12.5 : 9.5;
      head = `M${point(0)}L${point(size, 0.42 * size)}L${point(size, -0.42 * size)}z`;
      return point(0.8 * size);
    });
    const [d, [a, b]] = [`M${start}Q${cx},${cy} ${end}`, ends.map((node) => trace.names[node])];
    const words = mark === BACKWARD ? `${b} → ${a}` : `${a} ${mark === FORWARD ? "→" : "–"} ${b}`;
    const onclick = (click) => {
      click.stopPropagation();
      if (!this.dragged) this.onEdge(...ends);
    };
    const along = (t) =>
      [cx, cy].map((middle, axis) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * middle + t ** 2 * end[axis]);
    const spot = label ? this.clearSpot(LABEL_PLACES.map(along)) : null;
    const element = svg(
      "g",
      {
        class: `edge ${look} ${mark ? "present" : "absent"}`,
        "data-edge": words,
        style: width && `--width:${width}px`,
        onclick,
      },
      svg("title", {}, `${words}${tip ? `: ${tip}` : ""}. Click to see why.`),
      svg("path", { class: "reach", d }),
      svg("path", { class: "line", d }),
      head && svg("path", { class: "head", d: head }),
      label && svg("text", { x: spot[0], y: spot[1] + 4 }, label),
    );
    return [element, spot];
  }

  // The first of these places at which a label would cover no other.
  clearSpot(places) {
    const taken = [...this.drawn.values()].map(({ spot }) => spot).filter(Boolean);
    const clear = ([x, y]) => taken.every(([left, top]) => Math.abs(x - left) > 34 || Math.abs(y - top) > 15);
    return places.find(clear) ?? places[0];
  }
}
