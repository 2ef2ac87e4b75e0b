// Opens the page. Its scripts are joined into one, in the order that export/rigs/page/writing.py gives.

const LONGEST_TICK_S = 0.25; // so that a tab that was out of sight does not leap

function buildToolbar(session, view) {
  const [views, explosion, root] = [byId("views"), byId("explode"), document.documentElement];
  for (const name of Object.keys(session.data.views)) views.add(new Option(name));
  views.onchange = () => {
    view.look(session.data.views[views.value]);
    views.selectedIndex = 0;
  };
  byId("fit").onclick = () => view.fit();
  byId("edges").onclick = () => {
    view.showLines(!view.hasLines);
    byId("edges").setAttribute("aria-pressed", view.hasLines);
  };
  byId("explosion").hidden = !session.data.parts.explosion.spans.length;
  explosion.oninput = () => {
    session.set({ explode: explosion.valueAsNumber });
    if (view.isFitted) view.fit();
  };
  const depth = byId("depth");
  const deepest = session.data.parts.explosion.levels.reduce((most, level) => Math.max(most, level), 0);
  for (let level = 1; level <= deepest; level++) depth.add(new Option(level > 1 ? `${level} levels` : "1 level", level));
  depth.add(new Option("All levels", 0, true, true));
  depth.onchange = () => {
    session.set({ explodeDepth: Number(depth.value) });
    if (view.isFitted) view.fit();
  };
  session.on("frame", () => {
    showSlider(explosion, session.explode, 0, 1);
    depth.hidden = !(deepest && session.explode);
  });
  byId("theme").onclick = () => (root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark");
  for (const tab of byId("tabs").children) tab.onclick = () => (document.body.dataset.tab = tab.value);
}

function bindKeys(session, view) {
  const keys = { " ": () => session.togglePlaying(), f: () => view.fit(), r: () => byId("reset").click() };
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input[type=text]")) return;
    if (!keys[event.key] || (event.key === " " && event.target.matches("button"))) return;
    event.preventDefault();
    keys[event.key]();
  });
}

function followTheClock(session) {
  let before = null;
  const tick = (now) => {
    session.advance(clamp((now - before) / 1000, 0, LONGEST_TICK_S));
    before = session.isPlaying || session.swing ? now : null;
    if (before !== null) requestAnimationFrame(tick);
  };
  session.on("frame", () => {
    if (before !== null || !(session.isPlaying || session.swing)) return;
    before = performance.now();
    requestAnimationFrame(tick);
  });
}

async function start() {
  const data = await unpack(byId("data").textContent);
  const session = new Session(data);
  const hasJoints = data.mechanism.dofs.length > 0;
  document.body.classList.toggle("still", !hasJoints);
  document.body.dataset.tab = hasJoints ? "pose" : "model";
  byId("playbar").hidden = !data.clips.length;
  buildTree(session);
  buildPose(session);
  buildPlaybar(session);
  const view = new View(byId("canvas"), session);
  buildToolbar(session, view);
  bindKeys(session, view);
  followTheClock(session);
  byId("notice").hidden = true;

  /** Return each part's motion from where it was written, by its id, as `stepmotion pose --json` gives it. */
  const deltas = () =>
    Object.fromEntries(session.frame().deltas.map((delta, leaf) => [data.parts.ids[leaf], delta.transpose().elements]));
  return { deltas };
}

byId("notice").textContent = "Opening the model…";
window.stepmotion = start();
window.stepmotion.catch((error) => {
  const needs = "It needs WebGL 2, and a version from 2023 or later.";
  byId("notice").textContent = `This browser cannot show the model. ${needs} (${error.message})`;
});
