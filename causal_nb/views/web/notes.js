// The tabs under the evidence: the pseudocode, why a pair is as it is, and the mistakes.

import { button, counted, cut, div, html, refill, span } from "./dom.js";
import { listing } from "./trace.js";
import { stepLink } from "./views.js";

const MOST_LISTED = 300;

export class Notes {
  constructor(player) {
    Object.assign(this, { player, trace: player.trace, tabs: div("tabs"), body: div("scroll") });
    this.element = div("notes", this.tabs, this.body);
    this.open("Algorithm");
  }

  open(tab) {
    const { mistakes } = this.trace;
    Object.assign(this, { tab, stage: undefined });
    this.element.dataset.tab = tab;
    const tabs = ["Algorithm", "Why", ...(mistakes ? ["Mistakes"] : [])].map((name) => {
      const look = { class: "tab", type: "button", role: "tab", "aria-selected": String(name === tab) };
      return html(
        "button",
        { ...look, onclick: () => this.open(name) },
        name,
        name === "Mistakes" && span("number", mistakes.length),
      );
    });
    refill(this.tabs, tabs);
    if (tab === "Why") this.drawWhy();
    if (tab === "Mistakes") this.drawMistakes();
    if (this.player.step >= 0) this.follow(this.trace.event(this.player.step));
  }

  follow(event) {
    if (this.tab === "Algorithm") this.lightCode(event);
    for (const link of this.body.querySelectorAll(".link"))
      link.classList.toggle("on", Number(link.dataset.step) === event.step);
  }

  // Light the line tagged with the event's key or kind, in the innermost stage that has one.
  lightCode(event) {
    const coded = this.trace
      .stagesAt(event.step)
      .filter((stage) => stage.code)
      .reverse();
    const linesOf = (stage) => stage.code.split("\n").map((line) => line.match(/^(.*?)(?:\s+# ([\w -]+))?$/));
    const tagged = (stage) => {
      const places = [event.key, event.kind].map((tag) =>
        linesOf(stage).findIndex(([, , tags]) => tags?.split(" ").includes(tag)),
      );
      return places.find((at) => at >= 0);
    };
    const stage =
      (event.kind === "begin" && event.code ? null : coded.find((one) => tagged(one) !== undefined)) ??
      coded[0] ??
      null;
    if (stage !== this.stage) {
      const line = ([, text]) =>
        html("div", { class: "line", style: `--indent:${text.search(/\S|$/) / 4}` }, text.trim());
      refill(
        this.body,
        stage ? div("code", linesOf(stage).map(line)) : div("empty", "This part of the run has no pseudocode."),
      );
    }
    this.stage = stage;
    const at = stage && tagged(stage);
    this.body.querySelectorAll(".line").forEach((line, row) => {
      line.classList.toggle("on", row === at);
      if (row === at && this.body.scrollHeight > this.body.clientHeight)
        this.body.scrollTop = line.offsetTop - this.body.clientHeight / 2;
    });
  }

  async drawWhy() {
    const { player, trace } = this;
    const { picked } = player;
    if (!picked.length)
      return refill(this.body, div("empty", "Click an edge, or any two nodes, to see why they are linked or not."));
    const steps = trace.steps(() => true, picked);
    const only =
      steps.length > 0 &&
      button(
        "plain",
        () => player.filter(picked),
        `Play only ${picked.length > 1 ? "their" : "its"} ${counted(steps.length, "step")}`,
      );
    const item = ([depth, step, words = trace.sentence(step)]) =>
      html(
        "li",
        { style: `margin-left:${14 * depth}px` },
        step === null ? words : stepLink(player, step, words, span("at", ` step ${step}`)),
      );
    const show = (headline, lines) =>
      refill(this.body, div("why", html("h4", {}, span("words", headline), only), html("ul", {}, lines.map(item))));
    if (picked.length === 1) {
      const own = trace.steps((form) => ["neighbourhood", "peel"].includes(form.kind), picked).slice(-12);
      return show(trace.names[picked[0]], [
        [0, null, "Click a second node to ask why the two are linked or not."],
        ...own.map((step) => [0, step]),
      ]);
    }
    let answer = trace.whys[trace.pair(...picked)];
    if (!answer && player.ask) {
      refill(this.body, div("empty", "Asking the kernel…"));
      answer = await player.ask({ want: "why", pair: picked });
      if (picked !== player.picked || this.tab !== "Why") return;
    }
    // A large report explains its edges and near misses. For any other pair, the pair's own last steps speak.
    const [a, b] = picked.map((node) => trace.names[node]);
    const last = steps.length
      ? steps.slice(-4).map((step) => [0, step])
      : [[0, null, "No step of the run is about this pair."]];
    show(...(answer ?? [`No edge between ${a} and ${b}.`, last]));
  }

  drawMistakes() {
    const { player, trace } = this;
    const item = ({ kind, a, b, step }) => {
      const words = `${cut(trace.names[a], 22)} ${kind === "reversed" ? "→" : "–"} ${cut(trace.names[b], 22)}`;
      return div("finding", span(`pill ${kind}`, kind), stepLink(player, step, words, span("at", ` step ${step}`)));
    };
    const none = div("empty", "No edge is extra, missing or reversed.");
    const unseen =
      trace.unseen.length > 0 &&
      div("hint", "Not counted: the edges of ", listing(trace.unseen), ", which the run never saw.");
    refill(this.body, trace.mistakes.length ? trace.mistakes.slice(0, MOST_LISTED).map(item) : none, unseen);
  }
}
