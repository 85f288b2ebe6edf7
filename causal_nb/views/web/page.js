// The report's page: start the player, and let each row of the edge table ask why.

import { mount } from "./mount.js";

const text = atob(document.getElementById("run").textContent);
const bytes = new Uint8Array(text.length);
for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
const holder = document.getElementById("player");
const mounted = mount(holder, document.getElementById("player-style").textContent, {
  themed: document.documentElement,
});
await mounted.load(bytes);
mounted.player.element.focus({ preventScroll: true });

addEventListener("beforeprint", () => {
  mounted.player.answer();
  mounted.player.pick([]);
  mounted.player.graph.fit();
});
for (const why of document.querySelectorAll("[data-pair]")) {
  why.addEventListener("click", () => {
    const pair = JSON.parse(why.dataset.pair);
    mounted.player.answer();
    mounted.player.pick(pair);
    mounted.player.graph.reveal(pair);
    mounted.player.element.focus({ preventScroll: true });
    scrollTo({ top: 0 });
  });
}
