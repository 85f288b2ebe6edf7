// A run as Python packed it (payload.py): its events, its stages and the graph at any step.

import { range, rank } from "./dom.js";

const CHANGES = ["connect", "add", "remove", "orient", "unorient", "mark", "lean"];
const COLUMNS = ["form", "a", "b", "linksAt", "nodeCount", "becauseCount", "numbersAt"]; // the trace's, then the scenes'
COLUMNS.push("stage", "back", "reachA", "reachB", "panel", "code", "line");
export const [TAIL, ARROW, CIRCLE] = [1, 2, 3]; // and 0 where there is no edge

export async function unpack(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const [numberCount, cellCount, linkCount, length] = new Uint32Array(buffer, 0, 4);
  const numbers = new Float64Array(buffer, 16, numberCount);
  const cells = new Int32Array(buffer, 16 + 8 * numberCount, cellCount + linkCount);
  const about = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, cells.byteOffset + cells.byteLength)));
  return new Trace({ ...about, length }, cells.subarray(0, cellCount), cells.subarray(cellCount), numbers);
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

class Trace {
  constructor(about, cells, links, numbers) {
    Object.assign(this, about, { links, numbers, size: about.names.length });
    COLUMNS.forEach((name, at) => (this[name] = cells.subarray(at * this.length, (at + 1) * this.length)));
    for (const starts of [this.linksAt, this.numbersAt])
      for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
    this.changes = this.steps((form) => CHANGES.includes(form.kind));
    this.tests = this.steps((form) => form.kind === "test");
    for (const stage of this.stages) {
      stage.parent = this.stages[stage.parent];
      stage.depth = stage.parent ? stage.parent.depth + 1 : 0;
    }
    this.stageStarts = this.stages.map((stage) => stage.step);
    // At a * size + b, the mark at b's end: in the graph, and in the best guess, which ignores leans.
    [this.marks, this.guess] = [new Uint8Array(this.size ** 2), new Uint8Array(this.size ** 2)];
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
  basis(step) {
    return this.back[step] < 0 ? null : this.event(step - this.back[step]);
  }

  // The stages round a step, outermost first.
  stagesAt(step) {
    const found = [];
    for (let stage = this.stages[this.stage[step]]; stage; stage = stage.parent) found.unshift(stage);
    return found;
  }

  // Bring the graph to how it stood just after `step`.
  seek(step) {
    const { marks, guess, size } = this;
    const wanted = rank(this.changes, step);
    if (wanted === this.applied && this.edges) return;
    if (wanted < this.applied) {
      for (const each of [marks, guess]) each.fill(0);
      this.applied = 0;
    }
    for (; this.applied < wanted; this.applied++) this.apply(this.changes[this.applied]);
    this.edges = []; // each as low * size + high
    for (let a = 0; a < size; a++) {
      for (let at = a * size + a + 1; at < (a + 1) * size; at++) if (marks[at]) this.edges.push(at);
    }
    this.leaning = this.edges.length <= this.crowd && this.edges.some((pair) => this.leansOf(pair).includes(true));
    this.circled = marks.includes(CIRCLE);
  }

  apply(step) {
    const [{ kind }, a, b, { size }] = [this.forms[this.form[step]], this.a[step], this.b[step], this];
    for (const marks of kind === "lean" ? [this.marks] : [this.marks, this.guess]) {
      if (kind === "connect") {
        const { nodes } = this.event(step);
        for (const one of nodes) for (const other of nodes) if (one !== other) marks[one * size + other] ||= TAIL;
      } else if (kind === "mark" || kind === "lean") marks[a * size + b] = 1 + this.event(step).numbers.mark;
      else {
        marks[a * size + b] = kind === "remove" ? 0 : kind === "orient" ? ARROW : TAIL;
        marks[b * size + a] = kind === "remove" ? 0 : TAIL;
      }
    }
  }

  pair(a, b) {
    return Math.min(a, b) * this.size + Math.max(a, b);
  }

  ends(pair) {
    return [Math.floor(pair / this.size), pair % this.size];
  }

  marksOf(pair, marks = this.marks) {
    const [a, b] = this.ends(pair);
    return [marks[b * this.size + a], marks[pair]];
  }

  // For each end, whether only the best guess has an arrowhead there.
  leansOf(pair) {
    const guessed = this.marksOf(pair, this.guess);
    return this.marksOf(pair).map((mark, side) => mark !== ARROW && guessed[side] === ARROW);
  }

  // A pair as words, with a circle on the left and an arrowhead on the right.
  spell(pair) {
    const [names, marks] = [this.ends(pair).map((node) => this.names[node]), this.marksOf(pair)];
    const [first, second] = marks.map((mark) => [CIRCLE, TAIL, ARROW].indexOf(mark));
    if (first > second) for (const ends of [names, marks]) ends.reverse();
    const [, drawn = "–"] = Object.values(this.linkKinds).find(([ends]) => `${ends}` === `${marks}`) ?? [];
    return names.join(` ${drawn} `);
  }

  neighbours(node) {
    return range(this.size).filter((other) => this.marks[node * this.size + other]);
  }
}
