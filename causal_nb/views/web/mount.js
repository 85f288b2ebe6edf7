// Putting a player on a page: in a shadow root, where neither the page's styles nor its MathJax can reach.

import { html } from "./dom.js";
import { Player } from "./player.js";
import { unpack } from "./trace.js";

export function mount(element, css, host) {
  const root = element.attachShadow({ mode: "open" });
  const style = html("style", {}, css);
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (dark) => {
    for (const each of [element, host.themed ?? element]) each.dataset.theme = dark ? "dark" : "light";
  };
  const followPage = () => {
    const { jpThemeLight, vscodeThemeKind } = document.body.dataset;
    setDark(
      jpThemeLight ? jpThemeLight === "false" : vscodeThemeKind ? !vscodeThemeKind.includes("light") : system.matches,
    );
  };
  const onTheme = () => setDark(element.dataset.theme === "light");
  const watcher = new MutationObserver(followPage);
  watcher.observe(document.body, { attributeFilter: ["data-jp-theme-light", "data-vscode-theme-kind"] });
  followPage();
  element.dataset.lmSuppressShortcuts = "true"; // tells JupyterLab to leave the keys alone

  let latest;
  const mounted = {
    async load(bytes) {
      latest = bytes;
      const trace = await unpack(bytes);
      if (bytes !== latest) return;
      const ask = host.ask && ((question) => host.ask({ ...question, run: trace.run }));
      const picked = mounted.player?.picked.map((node) => trace.names.indexOf(mounted.player.trace.names[node]));
      const onStep = (step) => host.onStep?.(step, trace.run);
      mounted.player?.close();
      mounted.player = new Player(trace, { ...host, ask, onStep, onTheme });
      root.replaceChildren(style, mounted.player.element);
      mounted.player.settle();
      if (trace.mode === "edit" && picked?.every((node) => node >= 0)) mounted.player.pick(picked);
    },
    close() {
      mounted.player?.close();
      watcher.disconnect();
    },
  };
  return (element.causalNb = mounted);
}
