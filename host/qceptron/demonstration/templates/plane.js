// Draws the plane: its grid, the boundary and the points. Places on it are in percent.

const byId = (id) => document.getElementById(id);

// Strings among the children are added as text, never as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function placed(node, [left, top]) {
  Object.assign(node.style, { left: `${left}%`, top: `${top}%` });
  return node;
}

// A coarse chip's sixteenths need four, or its sums would not add up.
let decimals = 3;

// To so many places, unless those would hide which side of 0 it is on.
function decimal(value, places = decimals) {
  const rounded = Number(value.toFixed(places)) || Number(speckless(value).toPrecision(1));
  return String(rounded).replace("-", "−");
}

const pair = (x) => `(${x.map((value) => decimal(value)).join(", ")})`;

class Plane {
  constructor({ plane, features }) {
    Object.assign(this, plane, { shown: null, glide: 0 });
    const [across, up] = features.map((name) => name && `: ${name}`);
    byId("name1").textContent = `x₁${across} →`;
    byId("name2").textContent = `↑ x₂${up}`;
    byId("plane").parentNode.classList.toggle("named", Boolean(features[0]));
    const lines = (cells) => {
      const [left, top] = this.placeOf([cells * this.cell, cells * this.cell]);
      return `M${left} 0V100M0 ${top}H100`;
    };
    const cells = Array.from({ length: this.high - this.low + 1 }, (_, at) => this.low + at);
    byId("grid").setAttribute("d", cells.map(lines).join(""));
    byId("axes").setAttribute("d", lines(0));
    this.ticks = cells.filter((at) => at % 5 === 0).flatMap((at) => {
      const value = at * this.cell, [left, top] = this.placeOf([value, value]);
      return [
        placed(element("span", "tick across", decimal(value)), [left, 100]),
        placed(element("span", "tick up", decimal(value)), [0, top]),
      ];
    });
  }

  placeOf(x) {
    const [left, up] = x.map((v) => (100 * (v / this.cell - this.low)) / (this.high - this.low));
    return [left, 100 - up];
  }

  inputsAt([left, top]) {
    return [left, 100 - top].map((v) => (this.low + (v / 100) * (this.high - this.low)) * this.cell);
  }

  inputsUnder({ clientX, clientY }) {
    const { left, top, width, height } = byId("plane").getBoundingClientRect();
    return this.inputsAt([(100 * (clientX - left)) / width, (100 * (clientY - top)) / height]);
  }

  snapped(x) {
    const inside = (cells) => Math.max(this.low + 1, Math.min(this.high - 1, cells));
    return x.map((value) => Number((inside(Math.round(value / this.cell)) * this.cell).toPrecision(12)));
  }

  // The area that answers 1, and its edge. A bent edge is nearly straight within a small square.
  outline(layers) {
    const count = layers.length > 1 ? 48 : 1, size = 100 / count;
    const corners = Array.from({ length: (count + 1) ** 2 }, (_, at) => {
      const place = [(at % (count + 1)) * size, Math.floor(at / (count + 1)) * size];
      return { place, net: netOf(layers, this.inputsAt(place)) };
    });
    let area = "", edge = "";
    for (let square = 0; square < count ** 2; square++) {
      const first = square + Math.floor(square / count), kept = [], crossings = [];
      const around = [0, 1, count + 2, count + 1].map((offset) => corners[first + offset]);
      around.forEach((from, at) => {
        const to = around[(at + 1) % 4], share = from.net / (from.net - to.net);
        if (from.net >= 0) kept.push(from.place);
        if (from.net >= 0 === to.net >= 0) return;
        crossings.push(from.place.map((v, axis) => v + share * (to.place[axis] - v)));
        kept.push(crossings.at(-1));
      });
      if (kept.length) area += `M${kept.join("L")}Z`;
      if (crossings.length) edge += `M${crossings.join("L")}`;
    }
    return { area, edge };
  }

  drawLine(layers) {
    const { area, edge } = this.outline((this.shown = layers));
    byId("ones").setAttribute("d", area);
    byId("line").setAttribute("d", edge);
    byId("line-key").textContent = edge ? "line now" : "no line in view";
    // Each side is named in the corner that lies deepest in it.
    const net = (place) => netOf(layers, this.inputsAt(place));
    const corners = [[90.5, 6], [9.5, 6], [90.5, 94], [9.5, 94]].sort((a, b) => net(a) - net(b));
    const sides = [corners[0], corners[3]].flatMap((place, side) =>
      (net(place) >= 0) == side ? placed(element("span", `side side${side}`, `answers\n${side}`), place) : []);
    byId("labels").replaceChildren(...this.ticks, ...sides);
  }

  glideTo(layers, milliseconds) {
    cancelAnimationFrame(this.glide);
    const from = this.shown, start = performance.now();
    if (!from || !milliseconds || matchMedia("(prefers-reduced-motion)").matches) return this.drawLine(layers);
    const frame = () => {
      const left = Math.max(0, 1 - (performance.now() - start) / milliseconds) ** 2;
      this.drawLine(mapWeights(layers, (weight, l, r, t) => weight + left * (from[l][r][t] - weight)));
      if (left) this.glide = requestAnimationFrame(frame);
    };
    frame();
  }

  // These have their place in the legend only while they are drawn.
  drawOthers(kind, models) {
    const edge = models.map((layers) => this.outline(layers).edge).join("");
    byId(`${kind}-line`).setAttribute("d", edge);
    byId(`${kind}-key`).hidden = !edge;
  }

  draw(run, milliseconds) {
    const weights = run.weights(), floats = run.floats.flat(2), { latest, points, chip } = run;
    const size = Math.max(...floats.map(Math.abs));
    const differs = weights.flat(2).some((weight, at) => Math.abs(weight - floats[at]) > size / 200);
    this.glideTo(weights, milliseconds);
    this.drawOthers("float", differs ? [run.floats] : []);
    const before = latest?.error ? [mapWeights(latest.before, (w) => w / chip.weightOne)] : [];
    this.drawOthers("thin", run.network.neurons ? weights[0].map((row) => [[row]]) : before);
    byId("thin-name").textContent = run.network.neurons ? "neurons" : "before";

    // The buttons are kept, so that a drag or the keyboard's focus stays with its point.
    const buttons = byId("points");
    while (buttons.children.length > points.length) buttons.lastChild.remove();
    while (buttons.children.length < points.length) buttons.append(element("button", "", element("i", "")));
    points.forEach((point, at) => {
      const button = placed(buttons.children[at], this.placeOf(point.x)), isRight = run.isRight(point);
      button.classList.toggle("wrong", !isRight);
      button.classList.toggle("latest", point === latest?.point);
      button.ariaLabel = `${pair(point.x)} is a ${point.target}, answered ${isRight ? "rightly" : "wrongly"}`;
      Object.assign(button.firstChild, { className: `mark class${point.target}`, textContent: point.target });
    });
  }
}
