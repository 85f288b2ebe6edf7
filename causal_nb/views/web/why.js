// What the reader has asked: about the whole result, about one column, or about a pair.

import { button, counted, div, html, range, span } from "./dom.js";
import { stepLink } from "./panels.js";

const [MOST_CHIPS, MOST_OFFERED] = [200, 18];

// `answer` is Python's explanation of a picked pair, if there is one.
export function whyView(player, answer) {
  const { picked, answering } = player;
  if (picked.length) return div("why", picked.length === 1 ? columnView(player) : pairView(player, answer));
  if (answering) return div("why", overviewView(player));
  return div("empty", "Click an edge, or any two nodes, to see why they are linked or not.");
}

function nameChips(player, nodes, choose) {
  const onclick = (node) => () => {
    player.pick(choose(node));
    player.graph.reveal(player.picked);
  };
  const chips = nodes.slice(0, MOST_CHIPS).map((node) => button("chip", onclick(node), player.trace.names[node]));
  return div("layer", chips, nodes.length > MOST_CHIPS && span("hint", `and ${nodes.length - MOST_CHIPS} more`));
}

function overviewView(player) {
  const { overview, relations, size } = player.trace;
  const degree = range(size).fill(0);
  for (const [a, b] of relations) for (const node of [a, b]) degree[node]++;
  const busiest = range(size).sort((one, other) => degree[other] - degree[one]);
  return [
    overview.map(([heading, lines]) => [html("h5", {}, heading), lines.map((line) => html("p", {}, line))]),
    div(
      "ask",
      html("h5", {}, "Click a column, or an edge, to ask about it"),
      nameChips(player, busiest.slice(0, MOST_OFFERED), (n) => [n]),
    ),
  ];
}

function heading(player, words) {
  const { picked, trace } = player;
  const steps = trace.steps(() => true, picked);
  const only = `Replay ${picked.length > 1 ? "their" : "its"} ${counted(steps.length, "step")}`;
  const back = player.answering && button("plain", () => player.pick([]), "Overview");
  const actions = div("actions", steps.length > 0 && button("plain", () => player.replay(), only), back);
  return html("h4", {}, span("words", words), actions);
}

function columnView(player) {
  const [{ relations, headings, names }, [node]] = [player.trace, player.picked];
  const groups = new Map(headings.flatMap(([effects, causes]) => [causes, effects]).map((words) => [words, []]));
  for (const [source, target, kind] of relations) {
    if (source === node) groups.get(headings[kind][0]).push(target);
    if (target === node) groups.get(headings[kind][1]).push(source);
  }
  const found = [...groups].filter(([, others]) => others.length);
  return [
    heading(player, names[node]),
    !player.answering && div("hint", "In the final graph:"),
    found.map(([words, others]) => [html("h5", {}, words), nameChips(player, others, (other) => [node, other])]),
    !found.length && html("p", {}, "It is linked to no other column."),
    html("p", { class: "hint" }, "Click a second column to see why the two are linked, or why not."),
  ];
}

function pairView(player, answer) {
  const { picked, trace } = player;
  const item = ([depth, step, words = trace.sentence(step)]) =>
    html(
      "li",
      { style: `margin-left:${14 * depth}px` },
      step === null ? words : stepLink(player, step, words, span("at", ` step ${step}`)),
    );
  const [a, b] = picked.map((node) => trace.names[node]);
  const [headline, meaning, lines, history] = answer ?? unexplained(trace, picked);
  const say = (words, ...said) => button("plain", () => player.host.tell("said", said), words);
  const choices = [
    say(`${a} → ${b}`, a, b, "required"),
    say(`${b} → ${a}`, b, a, "required"),
    say("No direct link", a, b, "absent"),
  ];
  return [
    heading(player, headline),
    meaning && html("p", { class: "meaning" }, meaning),
    trace.mode === "edit" && div("layer say", "I know:", choices),
    html("ul", {}, lines.map(item)),
    history.length > 0 &&
      html("details", {}, html("summary", {}, "More from the search"), html("ul", {}, history.map(item))),
  ];
}

// A large report explains its edges and near misses. For any other pair, the pair's own last steps speak.
function unexplained(trace, picked) {
  const [steps, [a, b]] = [trace.steps(() => true, picked).slice(-4), picked.map((node) => trace.names[node])];
  const linked = trace.relations.some((ends) => picked.every((node) => ends.slice(0, 2).includes(node)));
  const headline = linked ? `${a} and ${b} are linked.` : `No edge between ${a} and ${b}.`;
  return [headline, steps.length ? "" : "No step of the run is about this pair.", steps.map((step) => [0, step]), []];
}
