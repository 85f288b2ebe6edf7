// The workbench's form: the file, its columns, what the user knows, the effects and the downloads. Python keeps it all.

import { button, div, html, range, refill, span } from "./dom.js";

const PIECE = 2 ** 22; // bytes
const FILES = { "report.html": "Report", "run.cnb": "Saved run", "analysis.py": "Python" };
const FORM_STYLE = `.cnb-form { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; margin: 4px 0;
  font-size: 13px; color: var(--jp-ui-font-color1) }
.cnb-form .row { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 8px; overflow-wrap: anywhere }
.cnb-form :is(button, select) { max-width: 16em; padding: 3px 9px; font: inherit; color: inherit; cursor: pointer;
  border: 1px solid var(--jp-border-color1, #bbb); border-radius: 5px; background: var(--jp-layout-color1, none) }
.cnb-form button { max-width: none }
.cnb-form .main { border-color: transparent; background: #2160d3; color: #fff }
.cnb-form .soft { opacity: 0.7 }
.cnb-form .apart { margin-left: auto }
.cnb-form summary { cursor: pointer }
.cnb-form .question { flex-basis: 100% }
.cnb-form details > pre { margin: 4px 14px; font: inherit; white-space: pre-wrap }
.cnb-form .columns { max-height: 250px; overflow: auto }
.cnb-form table { width: 100%; border-collapse: collapse }
.cnb-form :is(th, td) { padding: 2px 8px 2px 0; text-align: left }
.cnb-form td:is(:first-child, :last-child) { min-width: 9em; overflow-wrap: anywhere }
.cnb-form th { position: sticky; top: 0; z-index: 1; background: var(--jp-layout-color1, Canvas) }
.cnb-form td select { padding: 1px 4px }`;

function choice(label, options, value, change) {
  const onchange = ({ target }) => change(options[target.selectedIndex][0]);
  const items = options.map(([each, words]) => html("option", { selected: each === value }, words));
  return html("select", { "aria-label": label, onchange }, items);
}

function columnTable({ columns, kindWords, kinds, tiers }, act) {
  const [kindOf, tierOf] = [new Map(kinds), new Map(tiers)];
  const places = range(Math.max(2, ...tierOf.values()) + 1).map((at) => [at + 1, at ? `then ${at + 1}` : "first"]);
  const row = ({ name, read, note, made }) => {
    const asRead = [null, kindOf.has(name) ? "as found" : `${read} (as found)`];
    const whens = [[null, "not known"], [0, "nothing here causes it"], ...places];
    const cells = [
      name,
      made
        ? read
        : choice(`Kind of ${name}`, [asRead, ...Object.entries(kindWords)], kindOf.get(name), (v) =>
            act("kinds", name, v),
          ),
      choice(`Time of ${name}`, whens, tierOf.get(name), (value) => act("tiers", name, value)),
      span("soft", note),
    ];
    return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
  };
  const headings = ["Column", "Read as", "Place in time", ""].map((words) => html("th", {}, words));
  return html("table", {}, html("tr", {}, headings), columns.map(row));
}

function effectRows({ nodes, effects }, pair, act) {
  const names = nodes.map((name) => [name, name]);
  for (const side of [0, 1]) if (!nodes.includes(pair[side])) pair[side] = nodes.at(-side);
  const [cause, effect] = ["Cause", "Outcome"].map((label, at) =>
    choice(label, names, pair[at], (v) => (pair[at] = v)),
  );
  const shown = effects.map(([x, y, words]) => {
    const [headline, ...rest] = words.split("\n");
    const remove = button("", () => act("effect", x, y, false), "Remove");
    return html("details", {}, html("summary", {}, headline), html("pre", {}, rest.join("\n")), remove);
  });
  const estimate = button("", () => act("effect", ...pair, true), "Estimate");
  return [div("row", "The effect of", cause, "on", effect, estimate), shown];
}

function render({ model, el }) {
  const [top, said, table, bottom, progress] = [div("row"), div("row"), div("columns"), div("cnb-form"), span("soft")];
  const [pair, act] = [[], (want, ...about) => model.send({ want, about })];
  const heading = "Columns: change how one is read, or put them in time order";
  const columns = html("details", { open: true }, html("summary", {}, heading), table);
  let acknowledge;
  const onchange = async () => {
    const [file] = input.files;
    chooser.disabled = true;
    try {
      for (let at = 0; file && (at === 0 || at < file.size); at += PIECE) {
        progress.textContent = `Sending ${file.name}: ${Math.round((100 * at) / (file.size || 1))}%`;
        const piece = await file.slice(at, at + PIECE).arrayBuffer();
        model.send({ want: "piece", about: [file.name, at === 0, at + PIECE >= file.size] }, undefined, [piece]);
        await new Promise((resolve) => (acknowledge = resolve));
      }
      progress.textContent = "";
    } catch {
      progress.textContent = `The browser could not read ${file.name}. Choose it again.`;
    }
    [input.value, chooser.disabled] = ["", false];
  };
  const input = html("input", { type: "file", hidden: true, onchange });
  const chooser = button("main", () => input.click(), "Upload a table");

  const show = (state) => {
    const focused = document.activeElement.getAttribute("aria-label");
    const downloads = Object.entries(FILES).map(([name, words]) => button("", () => act("download", name), words));
    refill(top, chooser, html("b", {}, state.title), progress, state.nodes && [span("apart", "Download"), downloads]);
    const undo = (words, ...action) => button("", () => act(...action), `${words} ✕`);
    refill(
      said,
      state.question && html("b", { class: "question" }, state.question),
      state.answers.map((words) => button("main", () => act("answer", words), words)),
      Object.entries(state.reading).map(([key, value]) => undo(`${key.replace("_", " ")}: ${value}`, "unanswer", key)),
      state.edges.map(([a, b, how]) => undo(how === "absent" ? `No ${a} – ${b}` : `${a} → ${b}`, "edge", a, b, null)),
    );
    columns.hidden = !state.columns.length;
    refill(table, columnTable(state, act));
    refill(bottom, state.nodes && effectRows(state, pair, act));
    [...el.querySelectorAll("select")].find((one) => one.ariaLabel === focused)?.focus({ preventScroll: true });
  };
  const onMessage = (message, [bytes] = []) => {
    if (message.id === "state") show(message.state);
    if (message.id === "piece") acknowledge?.();
    if (message.id !== "download") return;
    const href = URL.createObjectURL(new Blob([bytes]));
    html("a", { href, download: message.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  model.on("msg:custom", onMessage);
  const form = div("cnb-form mathjax_ignore tex2jax_ignore", top, columns, bottom, said, input);
  el.append(html("style", {}, FORM_STYLE), form);
  act("state");
  return () => model.off("msg:custom", onMessage);
}

export default { render };
