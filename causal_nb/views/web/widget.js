// The notebook's side of the widget. The player and the run come by message, so a notebook stores neither.

// The still that follows a player is for readers with no kernel: hide it while the player is there.
// Under an explorer's controls, the player is shorter, and the sliders get more room.
const PAGE_STYLE = `.jp-OutputArea-child:has(.jp-OutputArea-output > .cnb-with-still .cnb-live) + .jp-OutputArea-child,
.jp-OutputArea-child:has(.jp-OutputArea-output > .cnb-with-still.cnb-live) + .jp-OutputArea-child { display: none }
.cnb-explorer .cnb-live { --height: clamp(540px, 100vh - 240px, 680px) }
.cnb-explorer .widget-hslider .widget-readout { min-width: 42px }`;

function render({ model, el }) {
  const [holder, style, waiting] = [document.createElement("div"), document.createElement("style"), new Map()];
  const view = Math.random().toString(36).slice(2);
  let [mounted, asked, timer, closed] = [null, 0, 0, false];
  const ask = (question) =>
    new Promise((resolve) => {
      waiting.set(`${view} ${++asked}`, resolve);
      model.send({ ...question, id: `${view} ${asked}` });
    });
  const onStep = (step) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (step === model.get("step")) return;
      model.set("step", step);
      model.save_changes();
    }, 30);
  };
  const onMessage = (message, [packed] = []) => {
    if (message.id === "run") mounted?.load(packed);
    waiting.get(message.id)?.(packed ? { ...message.answer, packed } : message.answer);
    waiting.delete(message.id);
  };
  const follow = () =>
    mounted?.player && mounted.player.step !== model.get("step") && mounted.player.jump(model.get("step"));
  model.on("msg:custom", onMessage);
  model.on("change:step", follow);
  style.textContent = PAGE_STYLE;
  holder.textContent = "The player opens once the kernel is free.";
  el.append(style, holder);

  ask({ want: "open" }).then(async ({ script, css, packed }) => {
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const { mount } = await import(address);
    URL.revokeObjectURL(address);
    if (closed) return;
    mounted = mount(holder, css, { ask, onStep, onNode: (name) => model.send({ want: "click", name }) });
    await mounted.load(packed);
    el.classList.add("cnb-live");
  });
  return () => {
    closed = true;
    model.off("msg:custom", onMessage);
    model.off("change:step", follow);
    mounted?.close();
  };
}

export default { render };
