// For a report that holds the rows: the charts of a test that Python did not draw ahead. A small twin of evidence.py.

import { range } from "./dom.js";
import { listing } from "./trace.js";

const [MOST_STRATA, MOST_LEVELS, MOST_POINTS] = [12, 6, 500];
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const dot = (one, other) => one.reduce((sum, value, at) => sum + value * other[at], 0);
const quantile = (values, share) => Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];

export function chartsFromRows({ columns, names }, event) {
  const nodes = [...new Set([event.a, event.b, ...event.nodes])];
  const rows = range(columns[0].values.length).filter((row) => nodes.every((n) => columns[n].values[row] !== null));
  const part = nodes.map((n) => ({
    name: names[n],
    levels: columns[n].levels,
    values: rows.map((row) => columns[n].values[row]),
  }));
  const [one, other, ...given] = part;
  if (rows.length < 2) return [];
  if (one.levels && other.levels) return [countChart(one, other, given)];
  const [x, y] = other.levels ? [other, one] : [one, other];
  const curved = Boolean(event.numbers.curved ?? event.flexible);
  if (!given.length) return [scatterChart("As measured", x, y, curved)];
  const basis = orthogonal(given, event.flexible);
  const rest = (column) => (column.levels ? column : { ...column, values: basis.reduce(without, column.values) });
  const held = given.map(({ name }) => name);
  const title = `Given ${listing(held, 3).join("")}`;
  return [scatterChart("As measured", x, y, curved), scatterChart(title, rest(x), rest(y), curved)];
}

function commonest({ levels, values }) {
  const counts = levels.map(() => 0);
  for (const value of values) counts[value]++;
  const ranked = range(levels.length)
    .filter((at) => counts[at])
    .sort((a, b) => counts[b] - counts[a]);
  return ranked.slice(0, MOST_LEVELS).sort((a, b) => a - b);
}

function thirds({ values }) {
  const [low, high] = [quantile(values, 1 / 3), quantile(values, 2 / 3)];
  return { levels: ["low", "middle", "high"], values: values.map((value) => (value > low) + (value > high)) };
}

function countChart(x, y, given) {
  const [cuts, groups, [down, across]] = [
    given.map((c) => (c.levels ? c : thirds(c))),
    new Map(),
    [x, y].map(commonest),
  ];
  x.values.forEach((value, row) => {
    const codes = cuts.map((column) => column.values[row]);
    const key = codes.map((code) => String(code).padStart(6)).join();
    if (!groups.has(key)) groups.set(key, { key, codes, rows: 0, counts: x.levels.map(() => y.levels.map(() => 0)) });
    groups.get(key).counts[value][y.values[row]]++;
    groups.get(key).rows++;
  });
  const largest = [...groups.values()]
    .sort((a, b) => b.rows - a.rows || (a.key < b.key ? -1 : 1))
    .slice(0, MOST_STRATA);
  const strata = largest.map(({ codes, rows, counts }) => {
    const cells = (value) => down.map((i) => across.map((j) => value(i, j)));
    const expected = cells(
      (i, j) => Math.round((10 * total(counts[i]) * total(counts.map((line) => line[j]))) / rows) / 10,
    );
    return {
      levels: codes.map((code, at) => cuts[at].levels[code]),
      rows,
      observed: cells((i, j) => counts[i][j]),
      expected,
    };
  });
  const levels = [down.map((at) => x.levels[at]), across.map((at) => y.levels[at])];
  const hidden = {
    strata: groups.size - strata.length,
    levels: x.levels.length + y.levels.length - levels.flat().length,
  };
  return { type: "counts", x: x.name, y: y.name, given: given.map(({ name }) => name), levels, strata, hidden };
}

function without(values, direction) {
  const share = dot(values, direction) / dot(direction, direction);
  return values.map((value, at) => value - share * direction[at]);
}

// Gram-Schmidt on a constant and the features of each column.
function orthogonal(given, curved) {
  const basis = [given[0].values.map(() => 1)];
  for (const { levels, values } of given) {
    const knots = curved ? range(7).map((at) => quantile(values, 0.1 + (0.8 * at) / 6)) : [];
    const features = levels
      ? range(levels.length).map((level) => values.map((value) => Number(value === level)))
      : [values, ...knots.map((knot) => values.map((value) => Math.max(value - knot, 0)))];
    for (const feature of features) {
      const rest = basis.reduce(without, feature);
      if (dot(rest, rest) > 1e-20 * dot(feature, feature)) basis.push(rest);
    }
  }
  return basis;
}

function scatterChart(title, x, y, curved) {
  const kept = x.levels && commonest(x);
  const across = kept ? x.values.map((value) => kept.indexOf(value)) : x.values;
  const limitsOf = (values) => {
    const [low, high] = [quantile(values, 0.005), quantile(values, 0.995)];
    const [unit, pad] = [10 ** Math.floor(Math.log10(high - low || 1)) / 2, (high - low) * 0.04 || 0.1];
    return [Math.floor((low - pad) / unit), Math.ceil((high + pad) / unit)].map((end) =>
      Number((end * unit).toPrecision(15)),
    );
  };
  const limits = [kept ? [-0.5, kept.length - 0.5] : limitsOf(across), limitsOf(y.values)];
  const place = (...point) =>
    point.map((value, axis) => (1000 * (value - limits[axis][0])) / (limits[axis][1] - limits[axis][0]));
  const onPage = (point) => point.every((value) => value >= 0 && value <= 1000);
  const dots = range(across.length)
    .filter((row) => row % (1 + Math.floor(across.length / MOST_POINTS)) === 0)
    .map((row, at) => [...place(across[row] + (kept ? 0.6 * (((at * 0.618) % 1) - 0.5) : 0), y.values[row]), 1]);
  const chart = { type: "cloud", title, x: x.name, y: y.name, dots: dots.filter(onPage), bins: 0, limits };
  const mean = (values) => total(values) / values.length;
  if (kept) {
    const curve = kept.map((_, at) => place(at, mean(y.values.filter((_, row) => across[row] === at))));
    return { ...chart, curve, levels: kept.map((at) => x.levels[at]) };
  }
  const [level, left] = [mean(y.values), orthogonal([x], curved).reduce(without, y.values)];
  const [centred, fitted] = [y.values.map((value) => value - level), y.values.map((value, at) => value - left[at])];
  const share = Math.max(0, 1 - dot(left, left) / dot(centred, centred)) || 0;
  const order = range(across.length).sort((one, other) => across[one] - across[other]);
  const rows = range(23).map((at) => order[Math.floor(((at + 0.5) / 23) * order.length)]);
  const r = Math.sign(dot(across, centred)) * Math.sqrt(share);
  const note = curved ? `R² = ${share.toFixed(2)}` : `r = ${r.toFixed(2)}`;
  return { ...chart, note, curve: rows.map((row) => place(across[row], fitted[row])).filter(onPage) };
}
