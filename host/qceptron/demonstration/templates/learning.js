// A run of the rule on some points: in the core's integers, and beside it in floats.
// Weights are a list of layers, the output last. A layer has a row for each neuron, bias first.

const UNITY = 2 ** 14; // an error of 1, in the core
const dot = (row, inputs) => row.reduce((sum, weight, at) => sum + weight * inputs[at], 0);
const mapWeights = (layers, change) =>
  layers.map((rows, l) => rows.map((row, r) => row.map((weight, t) => change(weight, l, r, t))));

function inputsOf(layers, x) {
  const given = [1, ...x];
  if (layers.length === 1) return [given];
  return [given, [1, ...layers[0].map((row) => Math.max(0, dot(row, given)))]];
}

const netOf = (layers, x) => dot(layers.at(-1)[0], inputsOf(layers, x).at(-1));

// Floats leave specks such as 0.3 - 0.1 - 0.2 = -3e-17, which would tip a tie that paper keeps.
const speckless = (value) => Math.round(value * 1e9) / 1e9;

// w += rate * error * x. A hidden neuron that is on has the error times its outgoing weight.
function floatStep(lesson, layers, { x, target }) {
  const inputs = inputsOf(layers, x), net = speckless(netOf(layers, x));
  const error = net === 0 && lesson.zeroIsMistake ? 2 * target - 1 : target - (net >= 0);
  const weights = mapWeights(layers, (weight, layer, row, term) => {
    const isHidden = layer < layers.length - 1;
    const share = isHidden ? layers[1][0][row + 1] * (inputs[1][row + 1] > 0) : 1;
    const learns = term > 0 || lesson.learnsBias;
    return weight + lesson.rate * error * share * inputs[layer][term] * learns;
  });
  return { weights, error };
}

class Run {
  constructor(lesson, chip, points) {
    Object.assign(this, { lesson, chip, points, steps: 0, mistakes: 0, latest: null });
    this.network = chip.network(Int32Array.from(chip.words));
    const { neurons, hidden, output } = this.network;
    this.layers = neurons ? [hidden, output] : [output];
    this.floats = neurons ? this.weights() : [[lesson.start]];
    this.parted = 0; // the first step at which the floats decided otherwise
    this.settled = false;
    this.cycle = null; // the first epoch that ended where one had begun, and that one
    this.began = new Map([[this.fingerprint(), 1]]);
  }

  get epoch() {
    return Math.ceil(this.steps / this.points.length) || 0;
  }

  get isOver() {
    return this.settled || !this.points.length;
  }

  integers() {
    return this.layers.map(({ rows, terms, weights }) =>
      Array.from({ length: rows }, (_, row) =>
        [...weights.subarray(row * terms, (row + 1) * terms)].map((w) => w >> this.network.spare_bits)));
  }

  weights() {
    return mapWeights(this.integers(), (integer) => integer / this.chip.weightOne);
  }

  fingerprint() {
    return String([this.integers(), mapWeights(this.floats, speckless)]);
  }

  take(point) {
    point.x.forEach((x, column) => {
      // A half goes to the even side, as when `compare` reads the saved file.
      const exact = x * this.chip.inputOne, nearest = Math.round(exact);
      this.network.readings[column] = nearest - (nearest - exact === 0.5 && nearest & 1);
    });
  }

  isRight(point) {
    this.take(point);
    return core.predict(this.network) == point.target;
  }

  step() {
    const { network, points } = this, point = points[this.steps++ % points.length];
    const before = this.integers(), twin = floatStep(this.lesson, this.floats, point);
    this.take(point);
    core.learn(network, point.target);
    const real = (words, one) => Array.from(words, (word) => word / one);
    const errors = this.layers.map((layer) => real(layer.errors, UNITY)), [error] = errors.at(-1);
    const inputs = this.layers.map((layer) => real(layer.inputs, this.chip.inputOne));
    const net = network.output.nets[0] / 2 ** network.score_frac;
    this.latest = { point, before, inputs, net, errors, error };
    this.floats = twin.weights;
    if (twin.error !== error) this.parted ||= this.steps;
    if (error) this.mistakes += 1;
    if (this.steps % points.length === 0) this.endEpoch();
  }

  endEpoch() {
    const fingerprint = this.fingerprint(), began = this.began.get(fingerprint);
    this.settled = !this.mistakes;
    this.mistakes = 0;
    if (began && !this.parted) this.cycle ||= { ended: this.epoch, began };
    this.began.set(fingerprint, this.epoch + 1);
  }
}
