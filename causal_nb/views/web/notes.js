// The tabs under the evidence: the pseudocode, why a pair is as it is, and the mistakes.

import { cut, div, html, refill, span } from "./dom.js";
import { listing } from "./trace.js";
import { stepLink } from "./panels.js";
import { whyView } from "./why.js";

const MOST_LISTED = 300;
const TAGS = /\s+# [\w -]+$/;

export class Notes {
  constructor(player) {
    Object.assign(this, { player, trace: player.trace, tabs: div("tabs"), body: div("scroll") });
    this.element = div("notes", this.tabs, this.body);
    this.open("Algorithm");
  }

  open(tab) {
    const { mistakes } = this.trace;
    Object.assign(this, { tab, code: undefined });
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

  lightCode({ step }) {
    const [{ body, trace }, code] = [this, this.trace.code[step]];
    if (code !== this.code) {
      const line = (text) =>
        html("div", { class: "line", style: `--indent:${text.search(/\S|$/) / 4}` }, text.replace(TAGS, "").trim());
      const none = div("empty", "This part of the run has no pseudocode.");
      refill(body, code < 0 ? none : div("code", trace.forms[code].code.split("\n").map(line)));
    }
    this.code = code;
    body.querySelectorAll(".line").forEach((line, row) => {
      if (line.classList.toggle("on", row === trace.line[step]))
        body.scrollTop = line.offsetTop - body.clientHeight / 2;
    });
  }

  async drawWhy() {
    const { picked, ask } = this.player;
    let answer = this.trace.whys[this.trace.pair(...picked)];
    if (picked.length === 2 && !answer && ask) {
      refill(this.body, div("empty", "Asking the kernel…"));
      answer = await ask({ want: "why", pair: picked });
      if (picked !== this.player.picked || this.tab !== "Why") return;
    }
    refill(this.body, whyView(this.player, answer));
    this.body.scrollTop = 0;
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
