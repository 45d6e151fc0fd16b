// Writes out a step's arithmetic, the weights, and how the run stands.

const PATIENCE = 100; // epochs, after which Run pauses
const lowered = (number) => String(number).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]);
const factor = (value) => (value < 0 ? `(${decimal(value)})` : decimal(value));
const signed = (value) => `${value < 0 ? "−" : "+"} ${decimal(Math.abs(value))}`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const rule = (text) => element("p", "rule", text);
const line = (...parts) => element("p", "", ...parts);
const result = (value) => element("strong", "", decimal(value));
// A line may break between two terms, but not within one.
const product = (...values) => values.map(factor).join("\u00a0×\u00a0");

// Each weight that learns, with its name and a way to pick it from any list of layers.
function learners(run) {
  const found = [], last = run.layers.length - 1;
  mapWeights(run.floats, (_, layer, row, term) => {
    const owner = layer < last ? `h${lowered(row + 1)} ` : "";
    const name = owner + (term ? `w${lowered(term)}` : "bias");
    const order = [last - layer, row, term || Infinity];
    const of = (layers) => layers[layer][row][term];
    if (term || run.lesson.learnsBias) found.push({ name, layer, row, term, order, of });
  });
  return found.sort(({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
}

function sumLines(run) {
  const { lesson, latest, chip, network } = run;
  const constant = lesson.learnsBias ? " + bias" : lesson.start[0] ? " − offset" : "";
  const lines = network.neurons
    ? [rule("Each neuron adds up its own net. Its h is that, or 0 if it is negative."), rule("net = w₁ × h₁ + w₂ × h₂ + … + bias")]
    : [rule(`net = w₁ × x₁ + w₂ × x₂${constant}`)];
  if (!latest) return lines;
  const [bias, ...weights] = latest.before.at(-1)[0].map((w) => w / chip.weightOne);
  const terms = weights.map((weight, at) => product(weight, latest.inputs.at(-1)[at + 1]));
  const seen = latest.inputs[0].slice(1), sum = terms.join(" + ") + (constant && ` ${signed(bias)}`);
  lines.push(line(`${sum} =\u00a0`, result(latest.net)));
  if (latest.net && Math.abs(latest.net) < 0.0005) lines.push(rule("This is so near 0 that the chip’s rounding decides."));
  if (pair(seen) !== pair(latest.point.x)) lines.push(rule(`The chip rounds the point to ${pair(seen)}.`));
  return lines;
}

function checkLines({ latest }) {
  if (!latest) return [rule("The answer is 1 if net is 0 or more, or else 0."), rule("error = the point’s class − the answer")];
  const { net, error, point: { target } } = latest, answer = Number(net >= 0);
  const why = net ? `net is ${net > 0 ? "above" : "below"} 0` : "net is exactly 0";
  const verdict = element("span", error ? "verdict bad" : "verdict good", error ? "× wrong" : "✓ right");
  if (error !== target - answer) return [line(`${why}, which counts as a mistake: error = `, result(error))];
  return [
    line(`${why}, so the answer is ${answer}.`),
    rule("error = the point’s class − the answer"),
    line(`${target} − ${answer} = `, result(error), " ", verdict),
  ];
}

function nudgeLines(run) {
  const { latest, chip } = run, lines = [rule("new weight = weight + rate × error × input")];
  if (!latest) return [...lines, rule(`The learning rate is ${decimal(run.lesson.rate)}.`)];
  if (!latest.error) return [...lines, line("The error is 0, so no weight changes.")];
  if (run.network.neurons) lines.push(rule("A neuron’s error is the error × its w, or 0 if its h is 0."));
  const weights = run.weights();
  for (const { name, layer, row, term, of } of learners(run)) {
    const old = of(latest.before) / chip.weightOne, error = latest.errors[layer][row];
    const input = latest.inputs[layer][term], exact = old + chip.rate * error * input;
    if (run.network.neurons && exact === old) continue;
    const isRounded = Math.abs(exact - of(weights)) > 0.5 / 10 ** decimals;
    const sum = `${name} = ${decimal(old)} + ${product(chip.rate, error, input)} =\u00a0`;
    lines.push(line(sum, isRounded ? `${decimal(exact)}, stored\u00a0as\u00a0` : "", result(of(weights))));
  }
  return lines;
}

function weightRows(run) {
  const integers = run.integers(), before = run.latest?.before ?? integers;
  return learners(run).map(({ name, of }) => {
    const change = of(integers) - of(before);
    const sum = element("span", "rule", change ? `${decimal(of(before))} ${signed(change)} = ` : "");
    return element("tr", "",
      element("th", "", name),
      element("td", "", decimal(of(run.floats), 4)),
      element("td", "", sum, result(of(integers))),
      element("td", "", decimal(of(integers) / run.chip.weightOne, 4)));
  });
}

function formatNote({ chip: { bits, weightOne, rate }, lesson, parted }) {
  const limit = 2 ** (bits - 1) - 1;
  const isScaled = rate !== lesson.rate && bits === lesson.chips[0].bits && lesson.start.some(Boolean);
  return `A float is a number with a decimal point. A small chip uses integers instead: ${bits} bits hold ` +
    `−${limit} to ${limit}, so its weights move in steps of ${decimal(1 / weightOne, 5)} and stop near ` +
    `±${decimal((limit + 1) / weightOne)}. It rounds up or down at random, so small nudges still count.` +
    (isScaled ? ` Its rate of ${lesson.rate} is the integer ${Math.round(rate * weightOne)}, and its weights start in proportion.` : "") +
    (parted ? ` At step ${parted}, rounding made it answer differently from the floats.` : "");
}

// Its mood and its words.
function standing(run) {
  const { points, epoch, cycle } = run, right = points.filter((point) => run.isRight(point)).length;
  const score = `${right} of ${counted(points.length, "point")} right.`;
  if (!points.length) return ["", "There are no points. Tap the grid to add some."];
  if (run.settled) return ["good", `✓ Learned! Epoch ${epoch} had no mistakes.`];
  if (cycle) {
    const began = cycle.began === cycle.ended ? "it" : `epoch ${cycle.began}`;
    return ["bad", `↻ It never settles: epoch ${cycle.ended} ended with the weights that ${began} began with.`];
  }
  if (epoch < PATIENCE) return ["", score];
  const otherwise = run.network.neurons ? "It may need longer" : "Perhaps no line fits";
  const cause = run.chip === run.lesson.chips[0] ? otherwise : "There may be too few bits";
  return ["bad", `Not settled in ${epoch} epochs. ${cause}.`];
}

function writeWorking(run) {
  const { latest, lesson, chip } = run, [mood, words] = standing(run);
  Object.assign(byId("status"), { className: mood, textContent: words });
  const name = latest && lesson.classes[latest.point.target];
  const meaning = latest && name !== String(latest.point.target) ? ` (${name})` : "";
  byId("moment").textContent = latest
    ? `Step ${run.steps}, epoch ${run.epoch}: ${pair(latest.point.x)} is\u00a0a\u00a0${latest.point.target}${meaning}`
    : "What each step does";
  byId("sum").replaceChildren(...sumLines(run));
  byId("check").replaceChildren(...checkLines(run));
  byId("nudge").replaceChildren(...nudgeLines(run));
  byId("weights").replaceChildren(...weightRows(run));
  byId("count").textContent = `The ${learners(run).length} weights`;
  byId("scale").textContent = chip.weightOne < 1 ? `× ${1 / chip.weightOne}` : `÷ ${chip.weightOne}`;
  byId("format").textContent = formatNote(run);
}
