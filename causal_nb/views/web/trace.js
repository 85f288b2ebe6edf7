// A run as Python packed it (payload.py): its events, its stages and the graph at any step.

import { range, rank } from "./dom.js";

const CHANGES = ["connect", "add", "remove", "orient", "unorient"];
export const [NONE, LINK, FORWARD, BACKWARD] = [0, 1, 2, 3];

export async function unpack(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const [numberCount, cellCount, linkCount] = new Uint32Array(buffer, 0, 3);
  const numbers = new Float64Array(buffer, 16, numberCount);
  const cells = new Int32Array(buffer, 16 + 8 * numberCount, cellCount + linkCount);
  const about = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, cells.byteOffset + cells.byteLength)));
  return new Trace(about, cells.subarray(0, cellCount), cells.subarray(cellCount), numbers);
}

// The twin of events.figure.
export function figure(value) {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Math.abs(value) >= 100) return value.toFixed(0);
  const [digits, power] = value.toExponential(2).split("e");
  return power < -4 ? `${Number(digits)}e-${power.slice(1).padStart(2, "0")}` : String(Number(value.toPrecision(3)));
}

// The twin of events.listing, over words or elements.
export function listing(names, most = 8) {
  const all = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  if (!all.length) return ["nothing"];
  return all.flatMap((name, at) => [at === 0 ? "" : at < all.length - 1 ? ", " : " and ", name]);
}

export const isDirection = (event) => event.kind === "score" && event.key === "direction";

class Trace {
  constructor(about, cells, links, numbers) {
    Object.assign(this, about, { links, numbers, length: cells.length / 7 });
    const column = (at) => cells.subarray(at * this.length, (at + 1) * this.length);
    [this.form, this.a, this.b, this.linksAt, this.nodeCount, this.becauseCount, this.numbersAt] = range(7).map(column);
    for (const starts of [this.linksAt, this.numbersAt])
      for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
    this.size = this.names.length;
    this.finalEdges = new Set(this.finalEdges);
    this.changes = this.steps((form) => CHANGES.includes(form.kind));
    this.tests = this.steps((form) => form.kind === "test");
    this.neighbourhoods = this.steps((form) => form.kind === "neighbourhood");
    this.peeling = this.steps((form) => ["propose", "reject", "peel", "stall"].includes(form.kind));
    this.screened = this.steps((form) => form.fields.join() === "mi,cut");
    this.findStages();
    this.marks = new Uint8Array(this.size ** 2);
    this.joined = new Set(); // the edges that came in only to hold the graph together
    [this.confirmed = Infinity] = this.steps((form) => form.kind === "end" && form.key === "scaffold");
    this.repairs = this.joined;
    this.applied = 0;
  }

  // The steps whose form passes a test and that have each of `nodes` as a or b.
  steps(wanted, nodes = []) {
    const chosen = this.forms.map(wanted);
    const found = [];
    const [one = -2, other = one] = nodes;
    for (let step = 0; step < this.length; step++) {
      if (!chosen[this.form[step]]) continue;
      const [a, b] = [this.a[step], this.b[step]];
      if (one === -2 || ((a === one || b === one) && (a === other || b === other))) found.push(step);
    }
    return found;
  }

  event(step) {
    const [form, start] = [this.forms[this.form[step]], this.linksAt[step]];
    const middle = start + this.nodeCount[step];
    return {
      ...form,
      step,
      a: this.a[step],
      b: this.b[step],
      nodes: [...this.links.subarray(start, middle)],
      because: [...this.links.subarray(middle, middle + this.becauseCount[step])],
      numbers: Object.fromEntries(form.fields.map((field, at) => [field, this.numbers[this.numbersAt[step] + at]])),
    };
  }

  // The twin of Event.fill. `show(node, slot)` gives a name as words or as an element.
  fill(event, sentence, show = (node) => this.names[node]) {
    const nodes = () => listing(event.nodes.map((node) => show(node, "nodes")));
    return sentence.split(/\{(\w+)\}/).flatMap((piece, at) => {
      if (at % 2 === 0) return piece;
      if (piece === "a" || piece === "b") return event[piece] < 0 ? "" : show(event[piece], piece);
      if (piece === "nodes") return nodes();
      if (piece === "given") return event.nodes.length ? [" given ", ...nodes()] : "";
      if (/^\d$/.test(piece) && piece < event.nodes.length) return show(event.nodes[piece], "nodes");
      return Object.hasOwn(event.numbers, piece) ? figure(event.numbers[piece]) : `{${piece}}`;
    });
  }

  sentence(step) {
    const event = this.event(step);
    return this.fill(event, event.says).join("");
  }

  // The test or the score of a pair that a step is, or else the one that it rests on.
  grounds(step) {
    const event = this.event(step);
    if (["test", "score"].includes(event.kind) && event.a >= 0 && event.b >= 0) return event;
    return event.because.length ? this.grounds(event.because.at(-1)) : null;
  }

  findStages() {
    this.stages = [];
    let open = null;
    for (const step of this.steps((form) => form.kind === "begin" || form.kind === "end")) {
      const event = this.event(step);
      if (event.kind === "begin") {
        const title = this.fill(event, event.title).join("");
        open = { ...event, title, end: this.length - 1, parent: open, depth: open ? open.depth + 1 : 0 };
        this.stages.push(open);
      } else if (open) [open.end, open] = [step, open.parent];
    }
    this.stageStarts = this.stages.map((stage) => stage.step);
  }

  // The stages round a step, outermost first.
  stagesAt(step) {
    const found = [];
    for (let stage = this.stages[rank(this.stageStarts, step) - 1]; stage; stage = stage.parent) {
      if (stage.end >= step) found.unshift(stage);
    }
    return found;
  }

  // Bring the graph to how it stood just after `step`.
  seek(step) {
    this.repairs = step < this.confirmed ? this.joined : new Set(); // those that outlast their tests are real edges
    const wanted = rank(this.changes, step);
    if (wanted === this.applied && this.edges) return;
    if (wanted < this.applied) {
      this.marks.fill(NONE);
      this.joined.clear();
      this.applied = 0;
    }
    for (; this.applied < wanted; this.applied++) this.apply(this.changes[this.applied]);
    this.edges = []; // each as low * size + high
    for (let a = 0; a < this.size; a++) {
      for (let at = a * this.size + a + 1; at < (a + 1) * this.size; at++) if (this.marks[at]) this.edges.push(at);
    }
  }

  apply(step) {
    const { marks, size } = this;
    const [{ kind, key }, a, b] = [this.forms[this.form[step]], this.a[step], this.b[step]];
    if (kind === "connect") {
      const { nodes } = this.event(step);
      for (const one of nodes) for (const other of nodes) if (one !== other) marks[one * size + other] ||= LINK;
      return;
    }
    marks[a * size + b] = kind === "remove" ? NONE : kind === "orient" ? FORWARD : LINK;
    marks[b * size + a] = kind === "remove" ? NONE : kind === "orient" ? BACKWARD : LINK;
    if (kind === "add" && ["repair", "restore"].includes(key)) this.joined.add(this.pair(a, b));
    else if (kind === "add" || kind === "remove") this.joined.delete(this.pair(a, b));
  }

  pair(a, b) {
    return Math.min(a, b) * this.size + Math.max(a, b);
  }

  ends(pair) {
    return [Math.floor(pair / this.size), pair % this.size];
  }

  mark(a, b) {
    return this.marks[a * this.size + b];
  }

  neighbours(node) {
    return range(this.size).filter((other) => this.mark(node, other));
  }

  // Some methods find a blanket before they draw its edges, so a blanket is read against the final graph.
  linked(event, a, b) {
    return event.key === "blanket" ? this.finalEdges.has(this.pair(a, b)) : this.mark(a, b) !== NONE;
  }

  tellsSpouses(event) {
    return event.key === "blanket" && event.nodes.some((node) => this.linked(event, event.a, node));
  }

  // The ring and the role of each member of a neighbourhood. A blanket's outer ring is its spouses.
  rings(event) {
    const [members, found] = [new Set(event.nodes), new Map()];
    let ring = [event.a];
    for (let distance = 1; ring.length && event.key === "radius"; distance++) {
      ring = [...members].filter((node) => !found.has(node) && ring.some((near) => this.mark(near, node)));
      for (const node of ring) found.set(node, { ring: distance, role: distance === 1 ? "near" : "far" });
    }
    const sorted = this.tellsSpouses(event);
    for (const node of members) {
      const spouse = sorted && !this.linked(event, event.a, node);
      if (!found.has(node)) found.set(node, spouse ? { ring: 2, role: "spouse" } : { ring: 1, role: "near" });
    }
    return found;
  }

  // The events of `steps` (a sorted list) from one step to another.
  between(steps, first, last) {
    return steps.slice(rank(steps, first - 1), rank(steps, last)).map((step) => this.event(step));
  }
}
