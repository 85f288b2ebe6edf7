// The lights of a step, looked up in the tables that scene.py made. `Scenes.at` reads them in the same order.

import { range } from "./dom.js";

// Each light is [look, label, weight]. Nodes go by number, and edges by pair.
export function sceneAt(trace, step) {
  const [event, cue, nodes, edges] = [trace.event(step), trace.cues[trace.form[step]], new Map(), new Map()];
  const within = [trace.reachA[step], trace.reachB[step]].filter((ring) => ring >= 0);
  const inside = new Set(within.flatMap((ring) => trace.event(ring).nodes));
  for (const node of within.length ? range(trace.size) : []) {
    if (!inside.has(node)) nodes.set(node, [cue.verdict ? "beyond" : "dim"]);
  }
  const spans = trace.spans.filter(([first, last]) => first <= step && step <= last);
  for (const [, , a, b, light] of spans) b < 0 ? nodes.set(a, light) : edges.set(trace.pair(a, b), light);
  for (const [, look, label, members] of trace.rings[step] ?? []) for (const n of members) nodes.set(n, [look, label]);
  for (const node of cue.nodes ? event.nodes : []) nodes.set(node, [cue.nodes]);
  for (const node of [event.a, event.b]) if (node >= 0) nodes.set(node, ["focus"]);
  for (const [first, , a, b, light] of spans) if (b < 0 && first === step) nodes.set(a, light);
  if (cue.path) event.nodes.slice(1).forEach((node, at) => edges.set(trace.pair(event.nodes[at], node), ["path"]));
  if (cue.edge && event.a >= 0 && event.b >= 0) edges.set(trace.pair(event.a, event.b), cue.edge);
  return { nodes, edges };
}

// What the reader has picked goes on top: a pair with its edge or, in the answer, a column with its neighbours.
export function addPicked(trace, { nodes, edges }, picked, answering) {
  const add = (lights, at, look) => {
    const [old = "", ...rest] = lights.get(at) ?? [];
    lights.set(at, [`${old.replace(/dim|beyond/, "")} ${look}`, ...rest]);
  };
  if (answering && picked.length === 1) {
    const near = new Set(trace.neighbours(picked[0]));
    for (const node of range(trace.size)) nodes.set(node, [near.has(node) ? "listed" : "dim"]);
    if (near.size <= trace.crowd) for (const node of near) add(edges, trace.pair(node, picked[0]), "related");
  }
  for (const node of picked) add(nodes, node, answering ? "focus picked" : "picked");
  if (picked.length === 2) add(edges, trace.pair(...picked), "chosen");
}
