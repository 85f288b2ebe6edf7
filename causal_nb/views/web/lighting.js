// What a step lights up on the graph, and the key to it.

import { rank } from "./dom.js";
import { isDirection } from "./trace.js";

const percent = (share) => `${Math.round(100 * share)}%`;

// The role of the nodes that an event lists.
export const memberRole = (event) => (event.kind === "test" || event.kind === "score" ? "given" : "near");

export function lighting(trace, event, picked) {
  const light = { roles: new Map(), badges: new Map(), strokes: new Map(), key: new Map() };
  const stages = trace.stagesAt(event.step);
  light.focus = [...new Set([event.a, event.b, ...picked])].filter((node) => node >= 0);
  if (event.step === trace.length - 1) lightFrequencies(trace, light);
  lightPeeling(trace, event, light);
  if (event.kind === "neighbourhood") lightRings(trace, event, light);
  else if (event.kind === "test") dimBeyondRadius(trace, event, stages, light);
  lightMistakes(trace, event, light);
  lightEvent(trace, event, light);
  for (const node of picked) light.roles.set(node, `${light.roles.get(node)?.replace("dim", "") ?? ""} picked`);
  if (picked.length === 2 && !light.strokes.has(trace.pair(...picked))) {
    light.strokes.set(trace.pair(...picked), { look: "lit chosen" });
  }
  if (trace.repairs.size) light.key.set("line joining", "repair edge");
  return light;
}

function lightEvent(trace, event, { roles, strokes, key }) {
  if (!["connect", "neighbourhood"].includes(event.kind)) {
    for (const node of event.nodes) roles.set(node, memberRole(event));
    if (event.nodes.length && memberRole(event) === "given") {
      key.set("chip given", isDirection(event) ? "blocking set" : "held fixed");
    }
  }
  const settled = event.kind === "peel" || event.kind === "reject";
  for (const node of [event.a, event.b]) {
    if (node >= 0)
      roles.set(node, settled && node === event.a && roles.has(node) ? `${roles.get(node)} picked` : "focus");
  }
  if (event.a < 0 || event.b < 0) return;
  for (const { nodes } of trace.paths?.filter(({ open }) => open) ?? []) {
    const path = nodes.map((name) => trace.names.indexOf(name));
    path.slice(1).forEach((node, at) => strokes.set(trace.pair(path[at], node), { look: "lit" }));
    key.set("line open", "open path");
  }
  if (trace.mode === "click") return;
  const parted =
    event.kind === "remove" || (event.kind === "test" && ["independent", "determined"].includes(event.key));
  const doubtful = event.kind === "conflict" || event.key === "undecided";
  const label = event.kind === "remove" ? "✕" : doubtful ? "?" : "";
  strokes.set(trace.pair(event.a, event.b), { look: `lit ${parted ? "parted" : ""}`, label });
}

function lightRings(trace, event, { roles, badges, key }) {
  for (let node = 0; node < trace.size; node++) roles.set(node, "dim");
  for (const [node, { ring, role }] of trace.rings(event)) {
    roles.set(node, role);
    if (event.key === "radius") badges.set(node, ring);
    const words = { near: "1 step away", far: "further, within the radius" };
    if (event.key === "radius") key.set(`chip ${role}`, words[role]);
    if (trace.tellsSpouses(event)) key.set(`chip ${role}`, role === "near" ? "neighbour" : role);
  }
}

// While a stage tests within a radius, the nodes that it may not use fade.
function dimBeyondRadius(trace, event, stages, { roles, key }) {
  if (!stages.some((stage) => "radius" in stage.numbers)) return;
  const near = new Set();
  for (let at = rank(trace.neighbourhoods, event.step) - 1; trace.neighbourhoods[at] > stages[0].step; at--) {
    const step = trace.neighbourhoods[at];
    if (trace.a[step] === event.a || trace.a[step] === event.b)
      for (const node of trace.event(step).nodes) near.add(node);
  }
  if (!near.size) return;
  for (let node = 0; node < trace.size; node++) if (!near.has(node)) roles.set(node, "dim");
  key.set("chip dim", "beyond the radius");
}

// AF's rounds so far, each with its events by kind. Null outside AF.
export function rounds(trace, step) {
  const af = trace.stagesAt(step).find((stage) => stage.key === "af");
  if (!af) return null;
  return trace.stages
    .filter((stage) => stage.key === "round" && stage.step > af.step && stage.step <= step)
    .map((stage) => {
      const events = trace.between(trace.peeling, stage.step, Math.min(step, stage.end));
      const of = (kind) => events.filter((event) => event.kind === kind);
      return { stage, peel: of("peel"), propose: of("propose"), reject: of("reject"), stall: of("stall") };
    });
}

function lightPeeling(trace, event, { roles, badges, key }) {
  const found = rounds(trace, event.step) ?? [];
  for (const { a } of found.at(-1)?.propose ?? []) roles.set(a, "candidate");
  for (const { a } of found.at(-1)?.reject ?? []) roles.set(a, "rejected");
  found.forEach((round, at) => {
    for (const { a } of round.peel) {
      roles.set(a, "peeled");
      badges.set(a, at + 1);
    }
  });
  const words = { peeled: "peeled, with its round", candidate: "candidate root", rejected: "rejected" };
  for (const role of roles.values()) key.set(`chip ${role}`, words[role]);
}

// A mistake shows from the step at which it was made.
function lightMistakes(trace, event, { roles, strokes, key }) {
  if (trace.mistakes && event.step === trace.length - 1) key.set("line", "right");
  for (const { kind, a, b, step } of trace.mistakes ?? []) {
    const faded = roles.get(a) === "dim" || roles.get(b) === "dim";
    if (step > event.step || (faded && a !== event.a && b !== event.a)) continue;
    strokes.set(trace.pair(a, b), { look: kind, label: { extra: "+", reversed: "⇄" }[kind], tip: kind });
    key.set(`line ${kind}`, kind);
  }
}

function lightFrequencies(trace, { strokes, key }) {
  for (const [a, b, edge, arrow] of trace.frequencies) {
    const tip = `in ${percent(edge)} of resamples${arrow === null ? "" : `, with this arrow in ${percent(arrow)}`}`;
    const label = trace.size <= 60 && percent(edge);
    strokes.set(trace.pair(a, b), { look: "resampled", label, tip, width: 0.6 + 2.2 * edge });
    key.set(trace.mark(a, b) ? "line" : "line joining", trace.mark(a, b) ? "share of resamples" : "only in resamples");
  }
}
