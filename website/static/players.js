// Start the players that website/players.py left in a lesson's page.

const holders = document.querySelectorAll(".standalone-player");
if (holders.length) {
  const { mount } = await import("./mount.js");
  const css = await (await fetch(new URL("player.css", import.meta.url))).text();
  for (const holder of holders) {
    await mount(holder, css, {}).load(Uint8Array.from(atob(holder.dataset.run), (letter) => letter.charCodeAt(0)));
  }

  // The player follows JupyterLab's mark for the theme, and the system's where that is empty.
  const { dataset } = document.body;
  const follow = () => (dataset.jpThemeLight = { light: "true", dark: "false" }[dataset.theme] ?? "");
  new MutationObserver(follow).observe(document.body, { attributeFilter: ["data-theme"] });
  follow();
}
