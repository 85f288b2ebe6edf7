// The charts that evidence.py describes, and a statistic on its null distribution.

import { clamp, counted, cut, div, html, range, span, svg, whole } from "./dom.js";
import { figure } from "./trace.js";

export const drawCharts = (charts) =>
  charts[0].type === "counts"
    ? drawCounts(charts[0])
    : div(
        "clouds",
        charts.map((c) => drawCloud(c, charts.length)),
      );

function drawCounts({ x, y, given, levels: [down, across], strata, hidden }) {
  const level = (name) => html("th", { title: name }, cut(name, 9));
  const cell = (seen, expected) => {
    const departure = clamp((seen - expected) / Math.sqrt(Math.max(expected, 1)) / 4, -1, 1);
    const style = `background:color-mix(in srgb, var(--${departure > 0 ? "blue" : "orange"}) ${45 * Math.abs(departure)}%, var(--node))`;
    const title = `${whole(seen)} seen, ${expected} expected`;
    return html("td", { style, title }, html("b", {}, seen), html("i", {}, expected.toFixed(expected < 10 ? 1 : 0)));
  };
  const table = ({ levels, rows, observed, expected }) =>
    div(
      "stratum",
      given.map((name, at) =>
        html(
          "div",
          { class: "held", title: `${name} = ${levels[at]}` },
          `${cut(name, 16)} = `,
          html("b", {}, cut(levels[at], 12)),
        ),
      ),
      !given.length && div("held", `All ${whole(rows)} rows`),
      html(
        "table",
        {},
        html("tr", {}, html("th"), across.map(level)),
        down.map((name, row) =>
          html(
            "tr",
            {},
            level(name),
            observed[row].map((seen, at) => cell(seen, expected[row][at])),
          ),
        ),
      ),
    );
  const left = [
    hidden.strata > 0 && counted(hidden.strata, "smaller group"),
    hidden.levels > 0 && counted(hidden.levels, "rarer level"),
  ].filter(Boolean);
  return div(
    "counts",
    html("h4", {}, cut(x, 26), span("soft", " (down) against "), cut(y, 26), span("soft", " (across)")),
    div(
      "hint",
      html("b", {}, "Rows seen"),
      " over rows expected if independent: ",
      span("swatch more", "more"),
      span("swatch fewer", "fewer"),
    ),
    div("strata roomy large", strata.map(table)),
    left.length > 0 && div("hint", `Not shown: ${left.join(" and ")}.`),
  );
}

function drawCloud({ title, note, x, y, dots, curve, bins, levels, leads, limits }, count) {
  const [width, height, left] = [196, count > 2 ? 96 : 128, 16];
  const place = ([across, up]) => [left + (across * width) / 1000, 1 + height - (up * height) / 1000];
  const most = Math.max(1, ...dots.map((dot) => dot[2]));
  const dot = (point) => {
    const [cx, cy] = place(point);
    return svg("circle", { cx, cy, r: bins ? ((0.26 * (width + height)) / bins) * (point[2] / most) ** 0.35 : 1.7 });
  };
  const line = levels ? curve.map((point) => `M${place(point)}m-14,0h28`).join("") : `M${curve.map(place).join("L")}`;
  const under = (across, words, anchor = "middle") =>
    svg("text", { x: left + across * width, y: height + 13, "text-anchor": anchor }, words);
  return div(
    `cloud ${leads === false ? "trails" : ""} ${bins ? "binned" : ""}`,
    html(
      "h4",
      { title: levels ? `${title}: ${y} by ${x}` : title },
      span("words", title),
      leads && y !== "residual" && span("tick", "✓"),
      note && span("note", note),
    ),
    svg(
      "svg",
      { viewBox: `0 0 ${left + width + 1} ${height + 17}`, role: "img", "aria-label": `${y} against ${x}` },
      svg("rect", { x: left, y: 1, width, height, rx: 4 }),
      dots.map(dot),
      curve.length > 0 && svg("path", { d: line }),
      svg(
        "text",
        { transform: `translate(10 ${height / 2}) rotate(-90)`, "text-anchor": "middle" },
        cut(y, height / 5.6),
      ),
      levels?.map((name, at) => under((at + 0.5) / levels.length, cut(name, Math.floor(34 / levels.length)))),
      !levels && [
        under(0, String(limits[0][0]), "start"),
        under(0.5, cut(x, 22)),
        under(1, String(limits[0][1]), "end"),
      ],
    ),
  );
}

// A chi-square over the root of its value, where it has no pole: the density, and the point with a given upper tail.
function chiSquare(df) {
  const centre = Math.sqrt(Math.max(df - 1, 0.5));
  const density = (root) => Math.exp((df - 1) * Math.log(root / centre) - (root ** 2 - centre ** 2) / 2);
  const beyond = (tail) => {
    const [top, step] = [centre + 9, 0.002];
    const masses = range(Math.floor(Math.min(top, 18) / step)).map((at) => density(top - (at + 0.5) * step));
    let left = tail * masses.reduce((sum, mass) => sum + mass);
    const at = masses.findIndex((mass) => (left -= mass) < 0);
    return at < 0 ? 0 : (top - (at + 1 + left / masses[at]) * step) ** 2;
  };
  return { density, beyond };
}

export function drawVerdict({ source, numbers: { statistic, df, p_value: p, alpha, rows } }, verdict, nulls) {
  const against = source !== "oracle" && p >= 0 && `p = ${figure(p)} ${p > alpha ? ">" : "≤"} α = ${figure(alpha)}`;
  const drawn = Object.hasOwn(nulls, source) && df > 0 && p >= 0;
  return div(
    `verdict ${verdict}`,
    html(
      "h4",
      {},
      span("pill", verdict),
      against,
      span("note", source === "oracle" ? "read off the true graph" : `${source}, ${counted(rows, "row")}`),
    ),
    drawn && drawNull(nulls[source], statistic, df, p, alpha),
  );
}

function drawNull([name, family], statistic, df, p, alpha) {
  const [normal, scaled] = [family === "normal", family === "scaled"];
  const { density, beyond } = chiSquare(normal ? 1 : df);
  const point = (tail) => beyond(tail) ** (normal ? 0.5 : 1);
  const [critical, far] = [point(alpha), point(Math.min(alpha / 10, 0.001))];
  const seen = !scaled ? statistic : p > 1e-12 ? point(p) : Infinity;
  const [right, width, floor] = [1.08 * Math.max(far, Math.min(seen, 2 * far)), 420, 56];
  const xs = range(121).map((at) => (right * Math.max(at, 1.5)) / 120);
  const heights = xs.map((x) => (normal ? density(x) : density(Math.sqrt(x)) / Math.sqrt(x)));
  const [across, tallest] = [(x) => 2 + ((width - 10) * x) / right, Math.max(...heights)];
  const area = `M${across(xs[0])},${floor}${xs.map((x, at) => `L${across(x)},${floor - (38 * heights[at]) / tallest}`).join("")}V${floor}z`;
  const [at, edge] = [across(Math.min(seen, right)), across(critical)];
  const text = (x, y, anchor, words, look) => svg("text", { x, y, "text-anchor": anchor, class: look }, words);
  const shape = normal ? "normal" : `${scaled ? "scaled " : ""}χ², ${figure(df)} df`;
  return svg(
    "svg",
    {
      class: "null",
      viewBox: `0 0 ${width} ${floor + 28}`,
      role: "img",
      "aria-label": "The statistic on its null distribution",
    },
    svg("rect", { class: "beyond", x: edge, y: 17, width: width - edge, height: floor - 17 }),
    svg("path", { class: "area", d: area }),
    svg("path", { class: "axis", d: `M2,${floor}H${width}M${edge},17V${floor + 4}` }),
    text(edge, floor + 14, "middle", scaled ? "threshold" : `threshold ${figure(critical)}`),
    text(2, floor + 26, "start", `what chance alone gives (${shape})`),
    text(width, floor + 26, "end", "too large for chance"),
    svg("path", { class: "seen", d: `M${at},${floor}V17${seen > right ? "m0,-3l8,4l-8,4z" : ""}` }),
    text(at, 11, at < 50 ? "start" : at > width - 60 ? "end" : "middle", `${name} = ${figure(statistic)}`, "value"),
  );
}
