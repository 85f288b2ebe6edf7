// The notebook's side of the widget. The player and the run come by message, so a notebook stores neither.

// The notice and the still that follow a player are for readers with no kernel: hide them while the player is live.
// Under an explorer's controls, the player is shorter, and the sliders get more room.
const LIVE = `.jp-OutputArea-child:has(.cnb-with-still.cnb-live:not(.jupyter-widgets-disconnected),
  .cnb-with-still:not(.jupyter-widgets-disconnected) .cnb-live)`;
const PAGE_STYLE = `${LIVE} + *, ${LIVE} + * + *, .cnb-with-still.jupyter-widgets-disconnected { display: none !important }
.cnb-explorer .cnb-live { --height: clamp(540px, 100vh - 240px, 680px) }
.cnb-explorer .widget-hslider .widget-readout { min-width: 42px }
.cnb-working .cnb-live { opacity: 0.45; transition: opacity 0.2s 0.25s }`;

function render({ model, el }) {
  const [holder, style, waiting] = [document.createElement("div"), document.createElement("style"), new Map()];
  const view = Math.random().toString(36).slice(2);
  let [mounted, asked, timer, closed] = [null, 0, 0, false];
  const ask = (question) =>
    new Promise((resolve) => {
      waiting.set(`${view} ${++asked}`, resolve);
      model.send({ ...question, id: `${view} ${asked}` });
    });
  const onStep = (step, run) => {
    clearTimeout(timer);
    timer = setTimeout(() => model.send({ want: "step", step, run, view }), 30);
  };
  const onMessage = (message, [packed] = []) => {
    const player = mounted?.player;
    if (message.id === "run") mounted?.load(packed);
    if (message.id === "step" && message.run === player?.trace.run && message.view !== view) {
      if (message.step !== player.step) player.jump(message.step);
    }
    waiting.get(message.id)?.(packed ? { ...message.answer, packed } : message.answer);
    waiting.delete(message.id);
  };
  const onLost = () => el.classList.add("jupyter-widgets-disconnected"); // as other widgets do when a kernel restarts
  model.on("msg:custom", onMessage);
  model.on("comm_live_update", onLost);
  style.textContent = PAGE_STYLE;
  holder.textContent = "The player opens once the kernel is free.";
  el.append(style, holder);

  ask({ want: "open" }).then(async ({ script, css, packed }) => {
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const { mount } = await import(address);
    URL.revokeObjectURL(address);
    if (closed) return;
    mounted = mount(holder, css, { ask, onStep, tell: (want, value) => model.send({ want, value }) });
    await mounted.load(packed);
    el.classList.add("cnb-live");
  });
  return () => {
    closed = true;
    model.off("msg:custom", onMessage);
    model.off("comm_live_update", onLost);
    mounted?.close();
  };
}

export default { render };
