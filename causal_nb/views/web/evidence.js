// The evidence panel: chooses the view for a step, and gets its charts from the report or from the kernel.

import { drawCharts, drawVerdict } from "./charts.js";
import { div, html, refill, span } from "./dom.js";
import { chartsFromRows } from "./rows.js";
import { keysView, matrixView, numbersView, peelingView, ringsView, stagesView, stepLink } from "./panels.js";

const [AHEAD, MOST_KEPT] = [6, 400];
const WITHHELD = `This report holds no rows, so only the most decisive steps have a picture. To get them all, write it again
  with include_rows=True, or with --include-rows on the command line.`;

export class Evidence {
  constructor(player) {
    Object.assign(this, { player, trace: player.trace, element: div("evidence") });
    this.charts = new Map(Object.entries(this.trace.charts).map(([step, charts]) => [Number(step), charts]));
  }

  draw(event) {
    const { player, trace } = this;
    const [basis, panel] = [trace.basis(event.step), trace.panels[trace.panel[event.step]]];
    const scroll = (...parts) => div("scroll", parts);
    this.waiting = false;
    if (panel === "rings") return refill(this.element, ringsView(player, event));
    if (panel === "matrix") return refill(this.element, matrixView(player, event, basis));
    const peeling = peelingView(player, event, panel === "chart");
    if (panel === "peeling") return refill(this.element, scroll(peeling));
    if (!basis && event.a < 0) return refill(this.element, scroll(stagesView(player, event), keysView()));
    const cited = new Set([...event.because.slice(-2), basis?.step ?? event.step]);
    cited.delete(event.step);
    const because = [...cited].map((step) => div("finding", stepLink(player, step, trace.sentence(step))));
    const numbers = event.kind !== "test" && event.role !== "direction" && numbersView(event);
    const own = [numbers, because.length > 0 && div("because", html("h4", {}, "Because"), because)];
    if (!basis) return refill(this.element, scroll(own, stagesView(player, event)));
    refill(
      this.element,
      scroll(peeling, own, trace.paths && this.paths(), this.picture(basis)),
      basis.kind === "test" && drawVerdict(basis, trace.cues[trace.form[basis.step]].verdict, trace.nulls),
    );
    this.fit();
  }

  // Tables of counts shrink, until they fit.
  fit() {
    const [strata, scroll] = [this.element.querySelector(".strata"), this.element.firstChild];
    for (const look of strata ? ["strata roomy", "strata", "strata tight"] : []) {
      if (scroll.scrollHeight > scroll.clientHeight || scroll.scrollWidth > scroll.clientWidth) strata.className = look;
    }
  }

  paths() {
    const line = ({ open, route, why }) =>
      div("finding", span(`pill ${open ? "" : "parted"}`, open ? "open" : "blocked"), div("", route, div("hint", why)));
    const { paths } = this.trace;
    return [html("h4", {}, paths.length ? "The paths between them" : "No path joins them"), paths.map(line)];
  }

  picture(basis) {
    const { trace } = this;
    if (!trace.rows)
      return !trace.paths && div("empty", "An oracle has no rows to draw: it reads each answer off the true graph.");
    if (this.player.ask) this.fetch(basis);
    const charts = this.charts.get(basis.step) ?? (trace.columns && chartsFromRows(trace, basis));
    if (charts) return charts.length ? drawCharts(charts) : div("empty", "Too few complete rows to draw.");
    this.waiting = Boolean(this.player.ask);
    return div("empty", this.waiting ? "Asking the kernel for the picture…" : WITHHELD);
  }

  // One request at a time, for this step and the next few, so that stepping never waits.
  async fetch(basis) {
    const { player, trace } = this;
    const steps = new Set([basis.step]);
    for (let step = player.step, left = AHEAD; left-- && (step = player.neighbour(step, 1)) !== undefined;) {
      steps.add(trace.basis(step)?.step ?? basis.step);
    }
    const wanted = [...steps].filter((step) => !this.charts.has(step));
    if (this.busy || !wanted.length) return;
    this.busy = true;
    const asked = wanted[0] === basis.step ? [basis.step] : wanted;
    const answers = await player.ask({ want: "charts", steps: asked });
    if (this.charts.size > MOST_KEPT) this.charts.clear();
    asked.forEach((step, at) => this.charts.set(step, answers[at]));
    this.busy = false;
    if (this.waiting) this.draw(trace.event(player.step));
  }
}
