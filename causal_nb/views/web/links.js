// An edge's line with a mark at each end, and the key to such lines and to the lights.

import { span, svg } from "./dom.js";
import { ARROW, CIRCLE, TAIL } from "./trace.js";

const RADIUS = 3.8;

// A curve through [start, control, end]. A lean is only a small open chevron, part of the way along.
export function drawLink([start, control, end], marks, leans, headSize) {
  const parts = [];
  const frame = ([x, y], [towardsX, towardsY]) => {
    const length = Math.hypot(towardsX - x, towardsY - y) || 1;
    const [dx, dy] = [(towardsX - x) / length, (towardsY - y) / length];
    return (out, aside = 0) => [x + out * dx - aside * dy, y + out * dy + aside * dx];
  };
  const wedge = (point, size, spread) => `M${point(size, spread * size)}L${point(0)}L${point(size, -spread * size)}`;
  const [from, to] = [start, end].map((tip, side) => {
    const point = frame(tip, control);
    const [cx, cy] = point(RADIUS);
    if (marks[side] === ARROW) parts.push(svg("path", { class: "head", d: `${wedge(point, headSize, 0.42)}z` }));
    if (marks[side] === CIRCLE) parts.push(svg("circle", { cx, cy, r: RADIUS }));
    return point({ [ARROW]: 0.8 * headSize, [CIRCLE]: 2 * RADIUS }[marks[side]] ?? 0);
  });
  const along = (t) =>
    control.map((mid, axis) => (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * mid + t ** 2 * to[axis]);
  leans.forEach((leaning, side) => {
    const point = frame(...(side ? [0.67, 0.58] : [0.33, 0.42]).map(along));
    if (leaning) parts.push(svg("path", { class: "lean", d: wedge(point, 5, 0.7) }));
  });
  const d = `M${from}Q${control} ${to}`;
  const unsure = leans.includes(true) && !marks.includes(ARROW);
  const classes = `${marks[0] ? "present" : "absent"} ${unsure ? "leaning" : ""}`;
  return { d, along, classes, parts: [svg("path", { class: "line", d }), parts] };
}

function sample(look, marks = [TAIL, TAIL], leaning = false) {
  const points = [1, 18, 35].map((x) => [x, 6]);
  const { parts, classes } = drawLink(points, marks, [false, leaning], 9.5);
  return svg("svg", { class: `sample ${look} ${classes}`, viewBox: "0 0 36 12" }, parts);
}

// The answer explains every kind of edge. A step explains its own lights, and any lean or circle on the graph.
export function keyTo(trace, { nodes, edges }, answering) {
  const looks = (lights) => new Set([...lights.values()].flatMap(([look]) => look.split(" ")));
  const [ofNodes, ofEdges] = [looks(nodes), looks(edges)];
  const entry = (picture, words) => span("entry", picture, words);
  const lights = Object.entries(trace.key).map(
    ([look, words]) =>
      (ofNodes.has(look) && entry(span(`chip ${look}`), words)) || (ofEdges.has(look) && entry(sample(look), words)),
  );
  const kinds = trace.edgeKey
    .filter(([link, leaning]) => answering || (leaning ? trace.leaning : link.includes("o") && trace.circled))
    .map(([link, leaning, words]) => entry(sample("", trace.linkKinds[link][0], leaning), words));
  return [...lights.filter(Boolean), ...kinds];
}
