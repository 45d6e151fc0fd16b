// What the pupil can do. A run follows from its lesson, bits, points and count of steps, so after
// any change it is taken again from the start. That is why `compare` can always repeat it.

const FILE = "points.csv";
let run, plane, timer = 0, drag = null;

function show(milliseconds = 0) {
  decimals = run.chip === run.lesson.chips[0] ? 3 : 4;
  plane.draw(run, milliseconds);
  writeWorking(run);
  // A disabled button would drop the keyboard's focus.
  byId("step").ariaDisabled = byId("run").ariaDisabled = run.isOver;
  byId("back").ariaDisabled = byId("rewind").ariaDisabled = !run.steps;
  byId("saving").hidden = !run.points.length;
  const epochs = Math.max(1, run.epoch), { rate } = run.lesson;
  byId("command").textContent = `qceptron compare ${FILE} --trace steps.csv --epochs ${epochs} ${run.chip.options}`;
  byId("repeats").textContent =
    `Where qceptron is installed, this command takes the saved points to the end of epoch ${epochs}, ` +
    "and reaches the chip’s weights. The last row of steps.csv has them." +
    (run.chip.rate === rate ? "" : ` Its rate is the chip’s nearest to ${rate}.`);
  byId("copy").textContent = "Copy command";
}

function replay({ lesson = run.lesson, chip = run.chip, points = run.points, steps = run.steps } = {}) {
  pause();
  run = new Run(lesson, chip, points);
  while (run.steps < steps && !run.isOver) run.step();
  show(drag ? 0 : 300);
}

function pause() {
  clearTimeout(timer);
  timer = 0;
  byId("run").textContent = "Run";
  byId("status").ariaBusy = false;
}

// It starts slowly enough to follow, and gathers speed.
function play(wait = 600) {
  byId("run").textContent = "Pause";
  byId("status").ariaBusy = true;
  for (let spent = 0; spent < 30; spent += wait) {
    const cycle = run.cycle;
    run.step();
    if (run.isOver || run.cycle !== cycle || run.steps % (PATIENCE * run.points.length) === 0) {
      pause();
      return show(300);
    }
  }
  show(Math.min(300, wait));
  timer = setTimeout(play, Math.max(30, wait), Math.max(1, wait * 0.9));
}

function begin(lesson) {
  if (plane) cancelAnimationFrame(plane.glide);
  plane = new Plane(lesson);
  for (const id of ["title", "about", "task"]) byId(id).textContent = lesson[id];
  [...byId("lessons").children].forEach((tab, at) => (tab.ariaCurrent = lessons[at] === lesson));
  lesson.classes.forEach((name, target) => {
    if (name !== String(target)) byId("about").append(` ${target} stands for “${name}”.`);
  });
  byId("bits").replaceChildren(byId("bits").firstChild, ...lesson.chips.map((chip, at) => {
    const input = Object.assign(element("input", ""), { type: "radio", name: "bits", checked: !at });
    // A run that had settled gets as long again as Run would give it.
    input.onchange = () => replay({ chip, steps: Math.max(run.steps, run.settled * PATIENCE * run.points.length) });
    return element("label", "", input, String(chip.bits));
  }));
  replay({ lesson, chip: lesson.chips[0], points: structuredClone(lesson.points), steps: 0 });
}

const tool = () => byId("tools").querySelector(":checked").value;
const buttonOf = (point) => byId("points").children[run.points.indexOf(point)];
const pointOf = (button) => run.points[[...byId("points").children].indexOf(button.closest("button"))];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function erase(point) {
  replay({ points: run.points.filter((other) => other !== point) });
  byId("ground").focus({ preventScroll: true });
}

function tap(point) {
  if (tool() === "erase") return erase(point);
  point.target = 1 - point.target;
  replay();
}

function move(point, x, steps = run.steps) {
  if (String(plane.snapped(x)) === String(point.x)) return;
  point.x = plane.snapped(x);
  replay({ steps });
}

// For the keyboard, which has no place to point at.
function emptiestPlace() {
  const places = [50, 35, 65].flatMap((left) => [50, 35, 65].map((top) => plane.inputsAt([left, top])));
  const room = (x) => Math.min(Number.MAX_VALUE, ...run.points.map((point) => distance(point.x, x)));
  return places.sort((a, b) => room(b) - room(a))[0];
}

byId("ground").onclick = (event) => {
  if (tool() === "erase") return;
  const x = plane.snapped(event.detail ? plane.inputsUnder(event) : emptiestPlace());
  const point = { x, target: Number(tool()) };
  replay({ points: [...run.points, point] });
  buttonOf(point).focus({ preventScroll: true });
};

// The buttons of near points overlap, so the nearest point is the one that is meant.
byId("points").onpointerdown = (event) => {
  if (event.button || !event.isPrimary) return;
  const x = plane.inputsUnder(event);
  const point = run.points.reduce((a, b) => (distance(a.x, x) < distance(b.x, x) ? a : b));
  drag = { point, from: [event.clientX, event.clientY], steps: run.steps, hasMoved: false, wasRunning: timer };
  buttonOf(point).setPointerCapture(event.pointerId);
};
byId("points").onpointermove = (event) => {
  if (!drag || !event.isPrimary) return;
  drag.hasMoved ||= distance(drag.from, [event.clientX, event.clientY]) > 6;
  if (drag.hasMoved) move(drag.point, plane.inputsUnder(event), drag.steps);
};
byId("points").onpointerup = byId("points").onpointercancel = (event) => {
  if (!drag || !event.isPrimary) return;
  const { point, hasMoved, wasRunning } = drag;
  drag = null;
  if (!hasMoved && event.type === "pointerup") tap(point);
  if (wasRunning && !timer && !run.isOver) play();
};
// A click with no pointer comes from Enter, Space or a screen reader.
byId("points").onclick = (event) => event.detail || event.pointerType || tap(pointOf(event.target));
byId("points").onkeydown = (event) => {
  const point = pointOf(event.target);
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
  if (way) move(point, point.x.map((value, axis) => value + way[axis] * plane.cell));
  else if (event.key === "Delete" || event.key === "Backspace") erase(point);
  else return;
  event.preventDefault();
};

// On a short screen these buttons float over the plane, and would hide the line that they move.
byId("pace").onclick = () => {
  const covered = byId("legend").getBoundingClientRect().bottom - byId("pace").getBoundingClientRect().top;
  if (covered > 0) scrollBy(0, covered);
};
byId("step").onclick = () => replay({ steps: run.steps + 1 });
byId("back").onclick = () => replay({ steps: run.steps - 1 });
byId("run").onclick = () => (timer || run.isOver ? pause() : play());
byId("rewind").onclick = () => replay({ steps: 0 });

byId("save").onclick = () => {
  const rows = run.points.map(({ x, target }) => `${x},${target}\n`);
  const href = `data:text/csv;charset=utf-8,${encodeURIComponent(`x1,x2,target\n${rows.join("")}`)}`;
  Object.assign(element("a", ""), { href, download: FILE }).click();
};
byId("copy").onclick = () => {
  // The newer clipboard API is missing from a page that a school serves over plain HTTP.
  getSelection().selectAllChildren(byId("command"));
  if (document.execCommand("copy")) byId("copy").textContent = "✓ Copied";
};

byId("lessons").hidden = lessons.length === 1;
byId("lessons").append(...lessons.map((lesson, at) => {
  const tab = element("button", "", element("small", "", String(at + 1)), lesson.title);
  return Object.assign(tab, { onclick: () => begin(lesson) });
}));
begin(lessons[0]);
