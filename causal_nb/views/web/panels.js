// The panels that need only the trace: the screen's matrix, a node's rings, the peeled layers and a stage's tally.

import { button, counted, cut, div, html, range, rank, span, svg } from "./dom.js";
import { figure } from "./trace.js";

const TALLIED = { add: "added", remove: "removed", orient: "pointed", mark: "marked", lean: "only lean" };

export const stepLink = (player, step, ...words) =>
  html("button", { class: "link", type: "button", "data-step": step, onclick: () => player.jump(step) }, words);

// The matrix is painted once; each step then only uncovers more of it and moves the cross-hairs.
export function matrixView(player, event, basis) {
  const { trace } = player;
  const screened = (player.screened ??= trace.steps((form) => form.role === "screen" && form.kind === "score"));
  const [{ size }, side, margin] = [trace, 300, trace.size <= 40 ? 78 : 2];
  const [cell, last] = [side / size, screened[rank(screened, event.step) - 1]];
  player.matrix ??= paintMatrix(player);
  const box = (row, column, look, across = 1, down = 1) =>
    svg("rect", { class: look, x: column * cell, y: row * cell, width: across * cell, height: down * cell });
  const [a, b] = last === undefined ? [0, 0] : [trace.a[last], trace.b[last]];
  const unseen = last !== screened.at(-1) && [
    box(a + 1, a + 1, "unseen", size - a - 1, size - a - 1),
    box(a, b + 1, "unseen", size - b - 1),
    box(b + 1, a, "unseen", 1, size - b - 1),
  ];
  const repairs = trace.spans
    .filter(([first, last, , , [look]]) => look === "scaffold" && first <= event.step && event.step <= last)
    .map((span) => span.slice(2, 4));
  const label = (name, at) => {
    const look = {
      class: at === basis?.a || at === basis?.b ? "on" : "",
      style: `font-size:${Math.min(11, 1.02 * cell)}px`,
    };
    return svg("text", { ...look, x: -4, y: (at + 0.5) * cell }, cut(name, 13));
  };
  const onclick = (click) => {
    const { left, top, width } = click.currentTarget.getBoundingClientRect();
    const ends = [click.clientY - top, click.clientX - left].map((at) =>
      Math.min(size - 1, Math.floor((at / width) * size)),
    );
    const [step] = ends[0] === ends[1] ? [] : trace.steps((form) => form.role === "screen", ends);
    if (step !== undefined) player.jump(step);
  };
  return [
    html("h4", {}, "Mutual information of every pair", span("note", "click a cell")),
    div(
      "hint",
      "Darker is more: ",
      span("swatch more", "reaches the δMI cut"),
      span("swatch under", "under it"),
      repairs.length > 0 && span("swatch ringed", trace.key.scaffold),
    ),
    svg(
      "svg",
      { class: "matrix grow", viewBox: `${-margin} -2 ${side + margin + 2} ${side + 4}` },
      svg("image", { href: player.matrix, width: side, height: side, onclick }),
      unseen,
      box(0, 0, "frame", size, size),
      size <= 40 && trace.names.map(label),
      repairs.map(([row, column]) => [box(row, column, "repair"), box(column, row, "repair")]),
      basis?.a >= 0 && [box(basis.a, 0, "hair", size), box(0, basis.b, "hair", 1, size), box(basis.a, basis.b, "here")],
    ),
    basis?.numbers.cut >= 0 && gauge(basis.numbers),
  ];
}

function paintMatrix({ screened, trace: { size, numbers, numbersAt, a, b } }) {
  const canvas = html("canvas", { width: size, height: size });
  const image = new ImageData(size, size);
  const most = screened.reduce((best, step) => Math.max(best, numbers[numbersAt[step]]), 1e-12);
  for (const step of screened) {
    const mi = numbers[numbersAt[step]];
    const depth = 140 * Math.sqrt(Math.max(mi, 0) / most);
    const colour = mi >= numbers[numbersAt[step] + 1] ? [48, 112, 232, 115 + depth] : [125, 135, 155, 10 + 1.5 * depth];
    image.data.set(colour, 4 * (a[step] * size + b[step]));
    image.data.set(colour, 4 * (b[step] * size + a[step]));
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}

function gauge({ mi, cut: bar }) {
  const row = (name, value, look) =>
    div(
      "bar",
      span("name", name),
      div(
        "track",
        html("div", { class: look, style: `width:${(100 * Math.max(value, 0)) / (Math.max(mi, bar) || 1)}%` }),
      ),
      span("amount", figure(value)),
    );
  return div("gauge", row("this pair", mi, mi >= bar ? "more" : "under"), row("its cut", bar, "mark"));
}

export function ringsView(player, event) {
  const { trace } = player;
  const count = trace.rings[event.step].length;
  const [wide, high, spots] = [160, 128, new Map([[event.a, [0, 0]]])];
  const chip = (node, role) => {
    const [[x, y], words] = [spots.get(node), cut(trace.names[node], 13)];
    const width = 14 + (words === words.toUpperCase() ? 7.2 : 5.8) * words.length;
    const look = {
      class: `node ${role}`,
      style: `--x:${x}px;--y:${y}px;--boost:1`,
      onclick: () => player.pick([event.a, node]),
    };
    return svg(
      "g",
      look,
      svg("title", {}, trace.names[node]),
      svg("rect", { x: -width / 2, y: -9, width, height: 18, rx: 9 }),
      svg("text", { y: 3.7 }, words),
    );
  };
  const [turns, links, chips] = [new Map(), [], []];
  const rings = trace.rings[event.step].map(([name, look, , nodes, inward], inner) => {
    const [reach, turn] = [(inner + 1.1) / (count + 0.1), ([, near]) => turns.get(near) ?? 0];
    const shown = nodes
      .slice(0, Math.ceil(inward.length * (nodes.length > 8 ? reach : 1)))
      .map((node, at) => [node, inward[at]]);
    shown.sort((one, other) => turn(one) - turn(other));
    shown.forEach(([node, near], at) => {
      // Clockwise, in even steps of height, which keep wide labels apart.
      const right = Math.ceil(shown.length / 2);
      const [side, row, rows] = at < right ? [1, at, right] : [-1, shown.length - 1 - at, shown.length - right];
      const y = 0.95 * ((2 * row + 1) / rows - 1) + (rows % 2 && rows < 6 ? (inner % 2 ? 0.12 : -0.2) : 0);
      spots.set(node, [side * wide * reach * Math.sqrt(1 - y * y), high * reach * y]);
      turns.set(node, at);
      chips.push(chip(node, look));
      if (spots.has(near)) links.push(`M${spots.get(near)}L${spots.get(node)}`);
    });
    const words = nodes.length > shown.length ? `${name}: ${shown.length} of ${nodes.length}` : name;
    return [
      svg("ellipse", { rx: wide * reach, ry: high * reach }),
      svg("text", { class: "ring", y: -high * reach - 4 }, words),
    ];
  });
  const radius = "radius" in event.numbers ? `radius ${figure(event.numbers.radius)}: ` : "";
  return [
    html(
      "h4",
      {},
      `Around ${cut(trace.names[event.a], 28)}`,
      span("note", `${radius}${event.nodes.length} of the ${trace.size - 1} other columns`),
    ),
    svg(
      "svg",
      { class: "rings grow", viewBox: `${-wide - 52} ${-high - 16} ${2 * wide + 104} ${2 * high + 24}` },
      rings.reverse(),
      svg("path", { d: links.join("") }),
      chips,
      chip(event.a, "focus"),
    ),
  ];
}

// `brief` leaves room for a chart: the layers on one line, and no list of this round's findings.
export function peelingView(player, event, brief) {
  const { trace } = player;
  const found = trace.rounds
    .filter(({ step, until }) => step <= event.step && event.step <= until)
    .map(({ steps }) => {
      const events = steps.filter((step) => step <= event.step).map((step) => trace.event(step));
      const kinds = ["peel", "propose", "reject", "stall", "score"];
      return Object.fromEntries(kinds.map((kind) => [kind, events.filter((one) => one.kind === kind)]));
    });
  if (!found.length) return null;
  const chips = (events, role) =>
    events.map(({ a, step }) => button(`chip ${role}`, () => player.jump(step), cut(trace.names[a], 18)));
  const now = found.at(-1);
  const layer = ({ peel, stall }, at) =>
    div(
      "layer",
      span("number", at + 1),
      chips(peel, "peeled"),
      stall.length > 0 && span("pill stalled", "stall"),
      !peel.length && span("chip open", "?"),
    );
  const layers = div(
    `layers ${brief ? "brief" : ""}`,
    span("name", "Peeled"),
    div("list", found.map(layer).slice(brief ? -6 : -40)),
  );
  if (brief) return layers;
  const out = new Set(now.reject.map(({ a }) => a));
  const duels = now.score;
  const most = Math.max(...duels.map(({ numbers }) => Math.abs(numbers.score) || 0));
  const duel = ({ a, b, step, numbers: { score, decided } }) =>
    div(
      "bar",
      stepLink(player, step, `${cut(trace.names[a], 14)} ${decided === 0 ? "?" : "→"} ${cut(trace.names[b], 14)}`),
      div(
        "track",
        html("div", {
          class: decided === 0 ? "under" : "more",
          style: `width:${(100 * Math.abs(score)) / most || 0}%`,
        }),
      ),
      span("amount", decided === 0 ? "unsure" : figure(score)),
    );
  const candidates = now.propose.map((one) => chips([one], out.has(one.a) ? "rejected" : "candidate"));
  return [
    layers,
    candidates.length > 0 && div("layers", span("name", "Candidates"), div("layer", candidates)),
    [...now.reject, ...now.stall].map(({ kind, step }) =>
      div(
        "finding",
        span(`pill ${kind === "stall" ? "stalled" : "parted"}`, kind === "stall" ? "stall" : "rejected"),
        stepLink(player, step, trace.sentence(step)),
      ),
    ),
    duels.length > 0 && [
      html("h4", {}, "Pairs compared this round", span("note", "lead over the reverse")),
      div("gauge duels", duels.slice(-60).map(duel)),
    ],
  ];
}

// The parts of the run, with what each has done so far.
export function stagesView(player, event) {
  const { trace } = player;
  const open = trace.stagesAt(event.step);
  player.byKind ??= Object.entries(TALLIED).map(([kind, words]) => [words, trace.steps((form) => form.kind === kind)]);
  const row = (stage) => {
    const done = (steps) => Math.max(0, rank(steps, Math.min(stage.end, event.step)) - rank(steps, stage.step));
    const facts = player.byKind
      .filter(([, steps]) => done(steps))
      .map(([words, steps]) => `${done(steps).toLocaleString("en-US")} ${words}`);
    const state = stage.step > event.step ? "ahead" : stage.end > event.step ? "current" : "done";
    const tally = [done(trace.tests) > 0 && counted(done(trace.tests), "test"), ...facts].filter(Boolean).join(" · ");
    return html(
      "div",
      { class: `stage ${state}`, style: `margin-left:${16 * stage.depth}px` },
      stepLink(player, stage.step, stage.title),
      span("note", tally),
    );
  };
  const shown = trace.stages.filter(
    (stage) => !stage.parent || (open.includes(stage.parent) && stage.parent.end > event.step),
  );
  const first = Math.max(0, shown.indexOf(open.at(-1)) - 20);
  return [html("h4", {}, trace.summary), div("stages", shown.slice(first, first + 40).map(row))];
}

// The numbers of an event that its sentence leaves out.
export function numbersView({ numbers, says }) {
  const unsaid = Object.entries(numbers).filter(
    ([name, value]) => !says.includes(`{${name}}`) && !["mark", "curved"].includes(name) && !Number.isNaN(value),
  );
  return (
    unsaid.length > 0 &&
    div(
      "numbers",
      unsaid.map(([name, value]) => div("", html("b", {}, figure(value)), name.replaceAll("_", " "))),
    )
  );
}

const KEYS = {
  Space: "play",
  "← →": "step",
  C: "next change",
  S: "next stage",
  "/": "find",
  F: "full screen",
  "Ctrl + wheel": "zoom",
};

export const keysView = () =>
  div(
    "keys",
    Object.entries(KEYS).map(([key, does]) => span("", html("kbd", {}, key), does)),
  );
