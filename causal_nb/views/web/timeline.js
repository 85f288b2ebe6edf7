// The timeline: the stages in two lanes, a tick for each change to the graph, and a handle to scrub with.

import { div, html, rank, refill, svg } from "./dom.js";

const FINE = 100000;

export class Timeline {
  constructor(player) {
    const { trace } = player;
    this.trace = trace;
    // A stage's width follows the root of its length, so that a short one can still be seen and hit.
    const tops = trace.stages.filter((stage) => !stage.depth);
    this.cuts = [...new Set([0, ...tops.flatMap((stage) => [stage.step, stage.end + 1]), trace.length])];
    const widths = this.cuts.slice(1).map((end, at) => Math.sqrt(end - this.cuts[at]));
    const least = Math.max(...widths) / 4;
    let sum = 0;
    const ends = widths.map(
      (width, at) => (sum += width + (tops.some((stage) => stage.step === this.cuts[at]) ? least : 0)),
    );
    this.places = [0, ...ends.map((end) => end / sum)];

    const band = (stage) => {
      const [left, right] = [this.place(stage.step), this.place(stage.end + 1)];
      const style = `left:${100 * left}%;width:calc(${100 * (right - left)}% - 2px)`;
      return (
        right - left > 0.004 &&
        html("div", { class: `band depth${stage.depth}`, style }, right - left > 0.03 && stage.title)
      );
    };
    this.bands = new Map(
      trace.stages
        .filter((stage) => stage.depth < 2)
        .map((stage) => [stage, band(stage)])
        .filter(([, element]) => element),
    );
    this.ticks = svg("svg", { class: "ticks", viewBox: "0 0 1000 10", preserveAspectRatio: "none" });
    this.handle = div("handle");
    const oninput = () =>
      player.scrub(Math.min(trace.length - 1, Math.floor(between(this.places, this.cuts, this.input.value / FINE))));
    this.input = html("input", { type: "range", min: 0, max: FINE, "aria-label": "Timeline", oninput });
    this.element = div("timeline", [...this.bands.values()], this.ticks, this.handle, this.input);
    this.mark(null);
  }

  place(step) {
    return between(this.cuts, this.places, step);
  }

  // Tick the steps of a filter or, with none, the changes to the graph.
  mark(steps) {
    const ticks = (look, at) => {
      const places = new Set(at.map((step) => Math.round(1000 * this.place(step + 0.5))));
      return svg("path", { class: look, d: [...places].map((x) => `M${x},0v10`).join("") });
    };
    const wrong = (this.trace.mistakes ?? []).map(({ step }) => step);
    refill(this.ticks, steps ? ticks("chosen", steps) : ticks("change", this.trace.changes), ticks("wrong", wrong));
  }

  draw(step) {
    const [place, open] = [this.place(step + 0.5), this.trace.stagesAt(step)];
    this.handle.style.left = `${100 * place}%`;
    this.input.value = FINE * place;
    this.input.setAttribute("aria-valuetext", `step ${step}`);
    for (const [stage, element] of this.bands) element.classList.toggle("on", open.includes(stage));
  }
}

// Linear interpolation from one increasing list to another.
function between(from, to, value) {
  const at = Math.min(rank(from, value), from.length - 1);
  return to[at - 1] + ((to[at] - to[at - 1]) * (value - from[at - 1])) / (from[at] - from[at - 1]);
}
