// The graph on its fixed layout, with zoom and pan.

import { clamp, div, iconButton, svg } from "./dom.js";
import { drawLink } from "./links.js";

const CORNER = 12;
const LABEL_PLACES = [0.5, 0.38, 0.62, 0.26, 0.74]; // along an edge
const [READABLE, LARGEST] = [0.62, 1.35]; // scales: the least at which names can be read, and the most that fit uses
const FADED = ["dim", "beyond"];

export class GraphView {
  constructor(trace, { onNode, onEdge, onBlank }) {
    Object.assign(this, { trace, onEdge, drawn: new Map(), lights: new Map() });
    this.nodes = trace.names.map((name, at) => this.makeNode(name, at, onNode));
    [this.faint, this.near] = [svg("path", { class: "faint" }), svg("path", { class: "faint close" })];
    [this.edges, this.lit, this.nodeLayer] = [svg("g"), svg("g"), svg("g", {}, this.nodes)];
    const series = trace.series.map(([x, y, width, height]) => svg("rect", { class: "series", x, y, width, height }));
    const layers = [series, this.faint, this.near, this.edges, this.lit, this.nodeLayer];
    this.canvas = svg("svg", { class: "canvas", role: "img", "aria-label": "The graph" }, layers);
    const zoom = div(
      "zoom",
      iconButton("plus", "Zoom in (+)", () => this.zoom(1.4)),
      iconButton("minus", "Zoom out (-)", () => this.zoom(1 / 1.4)),
      iconButton("fit", "Show the whole graph (0)", () => this.fit()),
    );
    this.element = div("graph", this.canvas, zoom);
    this.listen(onBlank);
    this.watcher = new ResizeObserver(() => (this.moved ? this.zoom(1) : this.fit()));
    this.watcher.observe(this.element);
  }

  makeNode(name, at, onNode) {
    const [[x, y], [width, height], lines] = [this.trace.centres[at], this.trace.sizes[at], this.trace.labels[at]];
    return svg(
      "g",
      { class: "node", "data-name": name, style: `--x:${x}px;--y:${y}px`, onclick: this.tapped(() => onNode(at)) },
      svg("title", {}, name),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: Math.min(CORNER, height / 2) }),
      lines.map((line, row) => svg("text", { y: 4.5 + 15 * (row - (lines.length - 1) / 2) }, line)),
      svg("text", { class: "badge", x: width / 2 + 1, y: height / 2 + 5 }),
    );
  }

  tapped(action) {
    return (click) => {
      click.stopPropagation();
      if (!this.dragged) action();
    };
  }

  // One pointer drags, and two pinch.
  listen(onBlank) {
    const [{ canvas }, pointers] = [this, new Map()];
    const spread = (points) => Math.hypot(points[0].x - points.at(-1).x, points[0].y - points.at(-1).y);
    canvas.addEventListener("pointerdown", (down) => {
      if (down.isPrimary) pointers.clear();
      pointers.set(down.pointerId, down);
      this.dragged = pointers.size > 1;
    });
    canvas.addEventListener("pointermove", (move) => {
      const from = pointers.get(move.pointerId);
      if (!from || !move.buttons || !(this.dragged ||= spread([from, move]) > 4)) return;
      const before = spread([...pointers.values()]);
      canvas.setPointerCapture(move.pointerId);
      pointers.set(move.pointerId, move);
      const [points, share] = [[...pointers.values()], this.scale * pointers.size];
      this.look(this.x - (move.x - from.x) / share, this.y - (move.y - from.y) / share, this.scale);
      if (points.length !== 2) return;
      this.zoom(spread(points) / before, { x: (points[0].x + points[1].x) / 2, y: (points[0].y + points[1].y) / 2 });
    });
    for (const end of ["pointerup", "pointercancel"])
      canvas.addEventListener(end, (up) => pointers.delete(up.pointerId));
    canvas.addEventListener("touchmove", (touch) => touch.touches.length > 1 && touch.preventDefault());
    canvas.addEventListener("click", this.tapped(onBlank));
    canvas.addEventListener("wheel", (wheel) => {
      if (!wheel.ctrlKey && !wheel.metaKey) return; // a plain wheel scrolls the page
      wheel.preventDefault();
      this.zoom(Math.exp(-clamp(wheel.deltaY, -40, 40) / 150), wheel);
    });
  }

  // Centre the view on a point. The whole graph is given as its own box, which then fits a printed page as well.
  look(x, y, scale, box = null) {
    Object.assign(this, { x, y, scale, moved: !box });
    const { canvas } = this;
    const [width, height] = box ?? [canvas.clientWidth / scale, canvas.clientHeight / scale];
    canvas.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
    canvas.style.setProperty("--boost", scale < READABLE ? 0.74 / scale : 1); // from afar, lit nodes grow
    canvas.style.setProperty("--thick", Math.max(1, 0.6 / scale));
    canvas.classList.toggle("moved", this.moved);
  }

  fit() {
    const [left, top, width, height] = this.trace.box;
    const { clientWidth: across, clientHeight: down } = this.canvas;
    const box = [Math.max(width, across / LARGEST), Math.max(height, down / LARGEST)];
    this.look(left + width / 2, top + height / 2, Math.min(across / box[0], down / box[1]) || 1, box);
  }

  // About a point on the screen, or else the middle.
  zoom(factor, point) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const [dx, dy] = point ? [point.x - left - width / 2, point.y - top - height / 2] : [0, 0];
    const scale = clamp(this.scale * factor, 0.05, 4);
    const shift = 1 / this.scale - 1 / scale;
    this.look(this.x + dx * shift, this.y + dy * shift, scale);
  }

  // Bring some nodes into view, as close as will hold them all.
  reveal(nodes) {
    if (!this.moved && this.scale >= READABLE) return;
    const [xs, ys] = [0, 1].map((axis) => {
      const values = nodes.map((node) => this.trace.centres[node][axis]);
      return [Math.min(...values), Math.max(...values)];
    });
    const room = [(this.canvas.clientWidth - 170) / (xs[1] - xs[0]), (this.canvas.clientHeight - 70) / (ys[1] - ys[0])];
    this.look((xs[0] + xs[1]) / 2, (ys[0] + ys[1]) / 2, Math.min(1, ...room));
  }

  // An edge's light is drawn even where there is no edge.
  draw({ nodes, edges }, focus) {
    const { trace } = this;
    for (const node of new Set([...this.lights.keys(), ...nodes.keys()])) {
      const [element, [look = "", badge = ""]] = [this.nodes[node], nodes.get(node) ?? []];
      if (look !== this.lights.get(node)?.[0]) element.setAttribute("class", `node ${look}`);
      if (/focus|given|picked/.test(look) && this.scale < READABLE) this.nodeLayer.append(element);
      if (element.lastChild.textContent !== badge) element.lastChild.textContent = badge;
    }
    this.lights = nodes;
    this.crowded = trace.edges.length > trace.crowd;
    const stride = Math.ceil(trace.edges.length / (trace.mostDrawn / 3)); // all of them would only be grey
    const near = (node) => trace.neighbours(node).map((other) => trace.pair(node, other));
    this.sketch(this.faint, this.crowded ? trace.edges.filter((_, at) => at % stride === 0) : []);
    this.sketch(this.near, this.crowded ? focus.flatMap(near) : []);
    this.edges.classList.toggle("quiet", focus.length > 1 && trace.edges.length > 1.6 * trace.size);
    const faded = (pair) => trace.ends(pair).some((node) => FADED.includes(nodes.get(node)?.[0]));
    const plain = (this.crowded ? [] : trace.edges).map((pair) => [pair, [faded(pair) ? "dim" : ""]]);
    this.drawEdges(new Map([...plain, ...[...edges].slice(-trace.mostDrawn)]));
  }

  // Many edges as one path of straight lines.
  sketch(path, pairs) {
    const line = (pair) => this.trace.ends(pair).map((node) => this.trace.centres[node]);
    const d = pairs.map((pair) => `M${line(pair).join("L")}`).join("");
    if (d !== path.getAttribute("d")) path.setAttribute("d", d);
  }

  drawEdges(wanted) {
    const signature = (pair) => `${this.trace.marksOf(pair)} ${this.trace.leansOf(pair)} ${wanted.get(pair)}`;
    for (const [pair, old] of this.drawn) {
      if (old.signature === signature(pair)) continue;
      old.element.remove();
      this.drawn.delete(pair);
    }
    for (const [pair, light] of wanted) {
      if (this.drawn.has(pair)) continue;
      const made = this.makeEdge(pair, light);
      (/lit|parted|path|open|chosen|related/.test(light[0]) ? this.lit : this.edges).append(made.element);
      this.drawn.set(pair, { ...made, signature: signature(pair) });
    }
  }

  makeEdge(pair, [look, label, weight]) {
    const { trace } = this;
    const [ends, marks, bend] = [trace.ends(pair), trace.marksOf(pair), trace.bends[pair] ?? 0];
    const [[x0, y0], [x1, y1]] = ends.map((node) => trace.centres[node]);
    const control = [(x0 + x1) / 2 - bend * (y1 - y0), (y0 + y1) / 2 + bend * (x1 - x0)];
    const [start, end] = ends.map((node) => this.rim(node, control));
    // Midway between two centres can be inside a wide box, which would turn its arrowhead round.
    const middle = bend ? control : start.map((value, axis) => (value + end[axis]) / 2);
    const bold = /lit|parted|path|open|chosen|extra|reversed/.test(look);
    const { d, parts, along, classes } = drawLink([start, middle, end], marks, trace.leansOf(pair), bold ? 12.5 : 9.5);
    const [spot, words] = [label ? this.clearSpot(LABEL_PLACES.map(along)) : null, trace.spell(pair)];
    const element = svg(
      "g",
      {
        class: `edge ${look} ${classes}`,
        "data-edge": words,
        style: weight > 0 && `--width:${weight}px`,
        onclick: this.tapped(() => this.onEdge(...ends)),
      },
      svg("title", {}, `${words}. Click to see why.`),
      svg("path", { class: "reach", d }),
      parts,
      label && svg("text", { x: spot[0], y: spot[1] + 4 }, label),
    );
    return { element, spot };
  }

  // Where a line from a node's centre towards a point leaves its rounded box.
  rim(node, towards) {
    const [[x, y], [across, down]] = [this.trace.centres[node], this.trace.sizes[node]];
    const length = Math.hypot(towards[0] - x, towards[1] - y) || 1;
    const [dx, dy] = [(towards[0] - x) / length, (towards[1] - y) / length];
    const past = (out, step, size) => Math.max(0, out * Math.abs(step) - size / 2 + CORNER);
    let out = 1 / Math.max(Math.abs(dx) / (across / 2), Math.abs(dy) / (down / 2));
    for (let turn = 0; turn < 3; turn++) out -= Math.hypot(past(out, dx, across), past(out, dy, down)) - CORNER - 1;
    return [x + out * dx, y + out * dy];
  }

  // The first of these places at which a label would cover no other.
  clearSpot(places) {
    const taken = [...this.drawn.values()].map(({ spot }) => spot).filter(Boolean);
    const clear = ([x, y]) => taken.every(([left, top]) => Math.abs(x - left) > 56 || Math.abs(y - top) > 14);
    return places.find(clear) ?? places[0];
  }
}
