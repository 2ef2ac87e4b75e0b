// The tree, the sliders and the playbar. Names from the model are only ever set as text.

const ROWS_OPEN_AT_FIRST = 60;
const FRAMES_A_SECOND = 30;

const byId = (id) => document.getElementById(id);

/** Return a copy of a template's element, and those inside it by their first class. */
function stamp(id) {
  const root = byId(id).content.firstElementChild.cloneNode(true);
  const inside = [...root.querySelectorAll("[class]")].map((one) => [one.classList[0], one]);
  return { root, ...Object.fromEntries(inside) };
}

function describe(element, text) {
  element.title = text;
  element.setAttribute("aria-label", text);
}

const figure = (value) => String(Number(value.toPrecision(5)));

/** Show a number in a field, unless it is being typed in. */
function showNumber(field, value, decimals, unit) {
  if (document.activeElement !== field) field.value = (Number(value.toFixed(decimals)) || 0).toFixed(decimals) + unit;
}

/** A field takes a decimal comma, a true minus sign and a unit. Anything else leaves the value as it was. */
function onNumber(field, take, refresh) {
  field.onfocus = () => field.select();
  // A listener, since an `onkeydown` that returns false swallows the key.
  field.addEventListener("keydown", (event) => event.key === "Enter" && field.blur());
  field.onchange = () => {
    const value = parseFloat(field.value.replace(",", ".").replace("−", "-"));
    if (Number.isFinite(value)) take(value);
  };
  field.onblur = refresh;
}

/** The track is filled from zero to the handle. */
function showSlider(slider, value, low, high) {
  const share = (at) => clamp((at - low) / (high - low || 1), 0, 1);
  Object.assign(slider, { min: low, max: high, value });
  slider.style.setProperty("--from", share(Math.min(value, 0)));
  slider.style.setProperty("--to", share(Math.max(value, 0)));
}

/** Return the branches from the root down to a leaf. */
function branchesTo(leaf, branch) {
  const next = branch.children?.find(({ leaves }) => leaves[0] <= leaf && leaf < leaves[1]);
  return [branch, ...(next ? branchesTo(leaf, next) : [])];
}

function buildTree(session) {
  const { tree, meshes } = session.data.parts;
  const exported = new Set(meshes.flatMap((mesh) => mesh.leaves));
  const rows = new Map();

  function add(branch, list, depth) {
    const row = { ...stamp("branch"), depth };
    rows.set(branch, row);
    row.line.style.setProperty("--depth", depth);
    row.name.textContent = row.name.title = branch.name;
    if (branch.children) row.root.setAttribute("aria-expanded", false);
    else row.swatch.style.background = branch.color;
    describe(row.eye, `Show or hide ${branch.name}`);
    row.fold.onclick = () => unfold(branch, row.children.hidden);
    row.eye.onclick = () => session.hide(branch.leaves, row.eye.getAttribute("aria-checked") === "true");
    row.name.onclick = () => session.set({ selected: session.selected === branch ? null : branch }, "marks");
    row.line.onpointerenter = (event) => event.pointerType === "mouse" && session.set({ lit: branch });
    row.line.onpointerleave = () => session.set({ lit: null });
    list.append(row.root);
    refresh(row, branch);
  }

  function unfold(branch, isOpen) {
    const row = rows.get(branch);
    if (!row.children.firstChild) for (const child of branch.children) add(child, row.children, row.depth + 1);
    row.children.hidden = !isOpen;
    row.root.setAttribute("aria-expanded", isOpen);
  }

  function refresh(row, branch) {
    const [first, stop] = branch.leaves;
    const flags = new Set(session.hidden.slice(first, stop).filter((_, at) => exported.has(first + at)));
    row.eye.setAttribute("aria-checked", flags.size > 1 ? "mixed" : !flags.has(true));
    row.root.setAttribute("aria-selected", branch === session.selected);
  }

  add(tree, byId("tree"), 0);
  for (const branch of rows.keys()) {
    if (!branch.children) continue;
    if (branch === tree || rows.size + branch.children.length <= ROWS_OPEN_AT_FIRST) unfold(branch, true);
  }
  let revealed = null;
  session.on("marks", () => {
    const { selected } = session;
    if (selected && selected !== revealed) {
      const way = branchesTo(selected.leaves[0], tree);
      for (const branch of way.slice(0, way.indexOf(selected))) unfold(branch, true);
      rows.get(selected).line.scrollIntoView({ block: "nearest" });
    }
    revealed = selected;
    rows.forEach(refresh);
    byId("picked").hidden = !selected;
    byId("picked-name").textContent = selected?.name;
    byId("show-all").disabled = !session.hidden.includes(true);
  });
  byId("show-all").onclick = () => session.hide(tree.leaves, false);
  byId("hide-picked").onclick = () => {
    session.hide(session.selected.leaves, true);
    session.set({ selected: null }, "marks");
  };
}

function gearingText({ gears }, dofs) {
  const names = gears.map(([coupling]) => dofs[coupling].name);
  if (gears.length !== 1) return names.length ? `plus ${names.join(", ")}` : "";
  return `driven by ${names[0]} ×${Number(gears[0][1].toPrecision(3))}`.replace("×-", "×−");
}

/** Add a DOF's row, and return what brings it up to a pose. */
function addRow(session, index) {
  const { linkage } = session;
  const dof = linkage.dofs[index];
  const row = stamp(dof.slider ? "slider-row" : "follower-row");
  let [low, high] = dof.range;
  const decimals = clamp(3 - Math.floor(Math.log10(high - low) + 1e-9), 1, 6);
  row.name.textContent = row.name.title = dof.name;
  row.field.setAttribute("aria-label", `${dof.name} value`);
  byId(dof.isCoupling ? "couplings" : dof.slider ? "joints" : "followers").append(row.root);
  if (!dof.slider) return (pose) => showNumber(row.field, linkage.shownValue(pose, index), decimals, dof.unit);

  const atHome = linkage.shownValue(session.data.mechanism.home, index);
  const refresh = (pose) => {
    const value = linkage.shownValue(pose, index);
    if (!row.slider.matches(":active")) {
      // A range without limits grows, but not under the hand.
      const stretches = dof.limits ? 0 : Number((value / dof.range[1]).toFixed(9));
      low = Math.min(dof.range[0], dof.limits ? Infinity : dof.range[1] * Math.floor(stretches));
      high = dof.range[1] * Math.max(1, Math.ceil(stretches));
    }
    [row.low.textContent, row.high.textContent] = [low, high].map(figure);
    showSlider(row.slider, value, low, high);
    showNumber(row.field, value, decimals, dof.unit);
    row.reset.disabled = Math.abs(value - atHome) < 1e-9;
    row.swing.setAttribute("aria-pressed", session.swing?.index === index);
    row.stop.textContent = session.stop?.index === index ? session.stop.why : "";
  };
  row.gearing.textContent = row.gearing.title = gearingText(dof, linkage.dofs);
  row.slider.setAttribute("aria-label", dof.name);
  describe(row.reset, `Reset ${dof.name}`);
  describe(row.swing, `Animate ${dof.name}`);
  row.slider.oninput = () => session.drive(index, row.slider.valueAsNumber);
  row.reset.onclick = () => session.drive(index, atHome);
  row.swing.onclick = () => session.toggleSwing(index);
  onNumber(row.field, (value) => session.drive(index, value), () => refresh(session.shownPose));
  return refresh;
}

function buildPose(session) {
  const { dofs, presets, home } = session.data.mechanism;
  const poses = [{ name: "As written", values: home }, ...presets];
  const rows = dofs.map((_, index) => addRow(session, index));
  const list = byId("presets");
  for (const { name } of poses) list.add(new Option(name));
  list.onchange = () => session.setPose(poses[list.selectedIndex - 1].values);
  byId("reset").onclick = () => session.setPose(home);
  session.on("frame", () => {
    const pose = session.shownPose;
    for (const refresh of rows) refresh(pose);
    const isShown = (one) => one?.values.every((value, at) => Math.abs(value - pose[at]) < 1e-6);
    if (!isShown(poses[list.selectedIndex - 1])) list.selectedIndex = 1 + poses.findIndex(isShown);
    byId("reset").disabled = isShown(poses[0]);
  });
}

function buildPlaybar(session) {
  const { clips } = session.data;
  const [list, scrubber, time] = ["clips", "scrubber", "time"].map(byId);
  const step = (frames) => session.seek((Math.round(session.time * FRAMES_A_SECOND) + frames) / FRAMES_A_SECOND);
  for (const { label } of [...clips, { label: "No clip" }]) list.add(new Option(label));
  list.onchange = () => session.choose(clips[list.selectedIndex]);
  scrubber.oninput = () => session.seek(scrubber.valueAsNumber);
  byId("to-start").onclick = () => session.seek(0, session.isPlaying);
  byId("back").onclick = () => step(-1);
  byId("play").onclick = () => session.togglePlaying();
  byId("on").onclick = () => step(1);
  byId("to-end").onclick = () => session.seek(Infinity);
  byId("speed").onchange = ({ target }) => session.set({ speed: parseFloat(target.value) });
  byId("loop").onclick = () => session.set({ loops: !session.loops });
  const refresh = () => {
    const { clip } = session;
    list.selectedIndex = clip ? clips.indexOf(clip) : clips.length;
    byId("transport").disabled = !clip;
    showSlider(scrubber, session.time, 0, clip?.duration ?? 1);
    showNumber(time, session.time, 2, " s");
    byId("duration").textContent = clip ? `/ ${figure(clip.duration)} s` : "";
    byId("play").setAttribute("aria-pressed", session.isPlaying);
    byId("loop").setAttribute("aria-pressed", Boolean(session.loops));
    byId("layering").hidden = !(session.isClipShown && session.wouldTear);
  };
  onNumber(time, (seconds) => session.seek(seconds), refresh);
  session.on("frame", refresh);
}
