// The player: the answer, or else one step at a time, drawn by the graph, the evidence, the notes and the timeline.

import { button, clamp, counted, cut, div, html, iconButton, rank, refill, span, whole } from "./dom.js";
import { Evidence } from "./evidence.js";
import { GraphView } from "./graph.js";
import { keyTo } from "./links.js";
import { Notes } from "./notes.js";
import { addPicked, sceneAt } from "./scene.js";
import { Timeline } from "./timeline.js";

const SPEEDS = [0.5, 1, 3, 10, 50, 500]; // steps a second

// `host` may offer ask(question), for what the trace does not hold, onStep(step), tell(what, value) and onTheme().
export class Player {
  constructor(trace, host) {
    Object.assign(this, { trace, host, ask: host.ask, step: -1, picked: [], only: null, answering: false });
    this.graph = new GraphView(trace, {
      onNode: (node) =>
        trace.mode === "click"
          ? host.tell("clicked", trace.names[node])
          : this.pick(this.picked.length === 1 ? [...this.picked, node] : [node]),
      onEdge: (a, b) => this.pick([a, b]),
      onBlank: () => this.pick([]),
    });
    [this.evidence, this.notes, this.timeline] = [new Evidence(this), new Notes(this), new Timeline(this)];
    [this.where, this.tally, this.key, this.filtered] = [div("where"), div("tally"), div("key"), div("filtered")];
    [this.sentence, this.counter] = [div("sentence"), span("counter")];
    this.sentence.setAttribute("aria-live", "polite");
    this.element = html(
      "div",
      {
        class: "player",
        tabindex: 0,
        "data-mode": trace.mode,
        "aria-label": `Player: ${trace.summary}`,
        onkeydown: (key) => this.press(key),
      },
      div(
        "top",
        this.where,
        this.filtered,
        this.tally,
        this.finder(),
        button("plain to-replay", () => this.replay(0), "Replay the search"),
        button("plain to-answer", () => this.answer(), "Show the answer"),
        iconButton("theme", "Light or dark", host.onTheme),
        document.fullscreenEnabled && iconButton("expand", "Full screen (F)", () => this.expand()),
      ),
      this.sentence,
      div("middle", div("left", this.graph.element, this.key), div("side", this.evidence.element, this.notes.element)),
      div("bottom", this.timeline.element, this.controls()),
    );
    // A click may replace the very button that had the focus, and the keys must go on working.
    this.element.addEventListener(
      "click",
      () => this.element.matches(":focus-within") || this.element.focus({ preventScroll: true }),
    );
    if (trace.about.length) this.filter(trace.about);
    if (trace.start === null) this.answer();
    else this.go(trace.start);
  }

  answer() {
    this.filter([]);
    this.jump(this.trace.length - 1, true);
  }

  replay(step) {
    if (this.picked.length) this.filter(this.picked);
    this.jump(this.only?.[0] ?? step);
  }

  finder() {
    const { names } = this.trace;
    const onchange = ({ target }) => {
      const typed = target.value.trim().toLowerCase();
      const lower = names.map((name) => name.toLowerCase());
      const matches = [
        (_, at) => names[at] === target.value,
        (name) => name === typed,
        (name) => name.startsWith(typed),
        (name) => name.split(/[\W_]+/).some((word) => word.startsWith(typed)),
        (name) => name.includes(typed),
      ];
      const node = matches.map((match) => lower.findIndex(match)).find((at) => at >= 0) ?? -1;
      target.classList.toggle("unknown", node < 0);
      if (!typed || node < 0) return;
      target.value = "";
      this.pick(this.picked.length === 1 ? [...this.picked, node] : [node]);
      this.graph.reveal(this.picked.length ? this.picked : [node]);
      this.element.focus({ preventScroll: true }); // gives the keys back, and puts a phone's keyboard away
    };
    const options = html(
      "datalist",
      { id: "names" },
      names.map((value) => html("option", { value })),
    );
    return [
      html("input", {
        class: "find",
        list: "names",
        placeholder: "Find a column",
        "aria-label": "Find a column",
        onchange,
      }),
      options,
    ];
  }

  controls() {
    const pair = (words, steps, keys) =>
      div(
        "pair",
        iconButton("back", `Previous ${words} (Shift+${keys})`, () => this.skip(steps, -1)),
        words,
        iconButton("next", `Next ${words} (${keys})`, () => this.skip(steps, 1)),
      );
    const options = SPEEDS.map((speed) => html("option", { value: speed, selected: speed === 1 }, `${speed} / s`));
    this.speed = html(
      "select",
      { "aria-label": "Steps a second", title: "Steps a second", onchange: () => this.timer && this.play() },
      options,
    );
    return div(
      "controls",
      iconButton("first", "First step (Home)", () => this.scrub(0)),
      iconButton("back", "Step back (←)", () => this.move(-1)),
      iconButton("play", "Play (Space)", () => this.play()),
      iconButton("pause", "Pause (Space)", () => this.pause()),
      iconButton("next", "Step forward (→)", () => this.move(1)),
      iconButton("last", "Last step (End)", () => this.scrub(this.trace.length - 1)),
      pair("change", this.trace.changes, "C"),
      pair("stage", this.trace.stageStarts, "S"),
      this.speed,
      this.counter,
    );
  }

  press(key) {
    key.stopPropagation(); // or JupyterLab would take the key for its own commands
    const typing =
      key.target.matches(".find, select") || (key.key === " " && key.target.matches("button:not(.icon), summary"));
    if (typing || key.ctrlKey || key.metaKey || key.altKey) return;
    const [way, { changes, stageStarts, length }] = [key.shiftKey ? -1 : 1, this.trace];
    const action = {
      arrowright: () => (key.shiftKey ? this.skip(changes, 1) : this.move(1)),
      arrowleft: () => (key.shiftKey ? this.skip(changes, -1) : this.move(-1)),
      " ": () => (this.timer ? this.pause() : this.play()),
      home: () => this.scrub(0),
      end: () => this.scrub(length - 1),
      c: () => this.skip(changes, way),
      s: () => this.skip(stageStarts, way),
      "+": () => this.graph.zoom(1.4),
      "-": () => this.graph.zoom(1 / 1.4),
      f: () => this.expand(),
      0: () => this.graph.fit(),
      "/": () => this.element.querySelector(".find").focus(),
      escape: () => (this.picked.length ? this.pick([]) : this.filter([])),
    }[key.key.toLowerCase()];
    if (!action || (this.answering && /^( |Home|End)$/.test(key.key))) return; // those scroll the page
    key.preventDefault();
    this.element.focus({ preventScroll: true });
    action();
  }

  // The step after (or before) this one, among `steps`: by default those that the filter lets through.
  neighbour(step, way, steps = this.only) {
    if (steps) return steps[way > 0 ? rank(steps, step) : rank(steps, step - 1) - 1];
    return step + way >= 0 && step + way < this.trace.length ? step + way : undefined;
  }

  move(way) {
    this.skip(this.only, way);
  }

  skip(steps, way) {
    const allowed = new Set(steps === this.trace.changes ? this.only : null);
    const among = allowed.size ? steps.filter((step) => allowed.has(step)) : steps;
    this.pause();
    this.go(this.neighbour(this.step, way, among) ?? (this.only ? this.step : way * this.trace.length));
  }

  scrub(step) {
    this.pause();
    this.go(this.only ? this.only[Math.max(0, rank(this.only, step) - 1)] : step);
  }

  jump(step, answering = false) {
    this.pause();
    this.go(step, answering);
  }

  play() {
    clearInterval(this.timer);
    if (this.neighbour(this.step, 1) === undefined) this.go(this.only?.[0] ?? 0);
    const stride = Math.ceil(this.speed.value / 10);
    this.timer = setInterval(
      () => {
        let step = this.step;
        for (let left = stride; left > 0; left--) step = this.neighbour(step, 1) ?? step;
        this.go(step);
        if (this.neighbour(step, 1) === undefined) this.pause();
      },
      (1000 * stride) / this.speed.value,
    );
    this.showPlaying(true);
  }

  pause() {
    if (!this.timer) return;
    this.timer = clearInterval(this.timer);
    this.showPlaying(false);
  }

  showPlaying(playing) {
    if (this.element.querySelector(".play:focus, .pause:focus")) this.element.focus({ preventScroll: true });
    this.element.classList.toggle("playing", playing);
    this.sentence.setAttribute("aria-live", playing ? "off" : "polite");
  }

  pick(nodes) {
    if (this.trace.mode === "click" || !(nodes.length || this.picked.length)) return;
    this.picked = nodes[0] === nodes[1] ? [] : nodes;
    this.notes.open(this.picked.length || this.answering ? "Why" : "Algorithm");
    this.drawGraph();
  }

  filter(nodes) {
    const steps = nodes.length ? this.trace.steps(() => true, nodes) : [];
    this.only = steps.length ? steps : null;
    const words = `Only ${nodes.map((node) => cut(this.trace.names[node], 16)).join(" and ")}`;
    refill(this.filtered, this.only && button("plain", () => this.filter([]), `${words} ✕`));
    this.timeline.mark(this.only);
    if (this.step >= 0) this.go(this.only && !steps.includes(this.step) ? steps[0] : this.step);
  }

  expand() {
    if (document.fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) this.element.getRootNode().host.requestFullscreen();
  }

  // What depends on sizes can be settled only once the player is on the page.
  settle() {
    this.graph.fit();
    this.go(this.step, this.answering);
  }

  go(wanted, answering = false) {
    const { trace } = this;
    const step = (this.step = clamp(wanted, 0, trace.length - 1));
    const [event, stages] = [trace.event(step), trace.stagesAt(step)];
    trace.seek(step);
    if (answering !== this.answering) {
      this.element.classList.toggle("answering", (this.answering = answering));
      this.notes.open(this.picked.length || answering ? "Why" : "Algorithm");
    }
    const listed = trace.cues[trace.form[step]].nodes || "listed";
    const name = (node, slot) => span(`chip ${slot === "nodes" ? listed : "focus"}`, trace.names[node]);
    const over = step === trace.length - 1 && event.kind === "end";
    const ending = [
      trace.partial ? "The run was stopped here. " : "The run is over. ",
      span("soft", "Press play to watch it from the start."),
    ];
    refill(this.sentence, html("p", {}, over ? ending : trace.fill(event, event.says, name)));
    refill(
      this.where,
      stages.some((stage) => stage.draft) && span("pill draft", "a draft, not the result"),
      answering ? trace.summary : [span("method", trace.method), stages.map((stage) => span("crumb", stage.title))],
    );
    const tests =
      trace.tests.length > 0 &&
      span("tests", html("b", {}, whole(rank(trace.tests, step))), ` of ${counted(trace.tests.length, "test")} asked`);
    refill(this.tally, tests, span("", counted(trace.edges.length, "edge")));
    const among = this.only?.includes(step) ? ` (${rank(this.only, step)} of ${this.only.length} in the filter)` : "";
    this.counter.textContent = `step ${step} of ${trace.length - 1}${among}`;
    this.element.dataset.step = step;
    this.element.classList.toggle("over", over);
    this.drawGraph();
    if (!answering) this.evidence.draw(event);
    this.notes.follow(event);
    this.timeline.draw(step);
    this.host.onStep?.(step);
  }

  drawGraph() {
    const { trace, step, picked, answering } = this;
    const scene = sceneAt(trace, step);
    if (answering) scene.nodes.clear();
    addPicked(trace, scene, picked, answering);
    const focus = [...new Set([trace.a[step], trace.b[step], ...picked])].filter((node) => node >= 0);
    this.graph.draw(scene, focus);
    const entries = keyTo(trace, scene, answering);
    const click =
      trace.mode === "click"
        ? "Click a node to condition on it, or to stop."
        : "Click an edge, or two nodes, to ask why.";
    const hint = this.graph.crowded
      ? "With so many edges, only those of the lit nodes stand out."
      : !answering && click;
    refill(this.key, entries, (entries.length < 3 || trace.mode === "click") && span("", hint));
  }

  close() {
    this.pause();
    this.graph.watcher.disconnect();
  }
}
