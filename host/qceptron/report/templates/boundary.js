// Draws the rows of a two-input classifier and its boundary at the slider's frame.
(() => {
  const section = document.getElementById("boundary");
  const data = JSON.parse(section.querySelector("script").textContent);
  const canvas = section.querySelector("canvas");
  const slider = section.querySelector("input");
  const [previous, next] = section.querySelectorAll("button");
  const pen = canvas.getContext("2d");
  const plot = { left: 130, top: 20, width: 810, height: 600 };
  const CELL = 2;
  const DASH = 7;
  const UNSURE = -1;
  const INK = "#1c2530";
  const PALETTE = ["#0b62a4", "#d97400", "#1b8a5a", "#a23b9b", "#c62828", "#6d4c41", "#0097a7"];

  const colour = (label) => PALETTE[label] ?? `hsl(${(label * 137) % 360} 60% 40%)`;
  const across = (x) => plot.left + x * plot.width;
  const down = (y) => plot.top + (1 - y) * plot.height;

  function classify(layers, x, y, reject) {
    let nets = layers[0].map((row) => row[0] + row[1] * x + row[2] * y);
    if (layers.length > 1) {
      const units = nets;
      nets = layers[1].map((row) =>
        units.reduce((sum, unit, at) => sum + Math.max(0, unit) * row[at + 1], row[0]));
    }
    if (reject) {
      const [best, second] = [...nets].sort((a, b) => b - a);
      const lead = data.independent ? Math.min(...nets.map(Math.abs)) : best - second;
      if (lead < reject) return UNSURE;
    }
    if (data.independent) return nets.reduce((label, net) => 2 * label + (net >= 0), 0);
    return nets.indexOf(Math.max(...nets));
  }

  function regions(layers, reject = 0) {
    return Array.from({ length: plot.height / CELL }, (_, row) =>
      Array.from({ length: plot.width / CELL }, (_, column) =>
        classify(layers, (column * CELL) / plot.width, 1 - (row * CELL) / plot.height, reject)));
  }

  function tint(grid) {
    grid.forEach((labels, row) => {
      let start = 0;
      labels.forEach((label, column) => {
        if (labels[column + 1] === label) return;
        pen.globalAlpha = label === UNSURE ? 0.3 : 0.1;
        pen.fillStyle = label === UNSURE ? INK : colour(label);
        pen.fillRect(plot.left + start * CELL, plot.top + row * CELL, (column + 1 - start) * CELL, CELL);
        start = column + 1;
      });
    });
    pen.globalAlpha = 1;
  }

  function outline(grid, style, width, dashed) {
    pen.fillStyle = style;
    grid.forEach((labels, row) => labels.forEach((label, column) => {
      const edge = row && column && (label !== labels[column - 1] || label !== grid[row - 1][column]);
      // A chequerboard cuts a line of any slope into dashes.
      const gap = dashed && (Math.floor(row / DASH) + Math.floor(column / DASH)) % 2;
      if (!edge || gap) return;
      pen.fillRect(plot.left + column * CELL - width / 2, plot.top + row * CELL - width / 2, width, width);
    }));
  }

  // A row that lies off the plot is a square on its edge.
  function traceMark(x, y, radius) {
    const [nearX, nearY] = [x, y].map((at) => Math.min(1, Math.max(0, at)));
    const rounding = nearX === x && nearY === y ? radius : 0;
    pen.beginPath();
    pen.roundRect(across(nearX) - radius, down(nearY) - radius, 2 * radius, 2 * radius, rounding);
  }

  function drawRow([x, y, label], radius) {
    traceMark(x, y, radius);
    pen.fillStyle = colour(label);
    pen.fill();
  }

  function drawHull(corners) {
    pen.strokeStyle = pen.fillStyle = colour(corners[0][2]);
    pen.lineWidth = 4;
    pen.beginPath();
    for (const [x, y] of corners) pen.lineTo(across(x), down(y));
    pen.closePath();
    pen.stroke();
    pen.globalAlpha = 0.15;
    pen.fill();
    pen.globalAlpha = 1;
  }

  function drawCross(x, y) {
    pen.fillStyle = INK;
    pen.fillRect(across(x) - 14, down(y) - 2.5, 28, 5);
    pen.fillRect(across(x) - 2.5, down(y) - 14, 5, 28);
  }

  function drawAxes() {
    const [first, second] = data.axes;
    const bottom = plot.top + plot.height;
    pen.strokeStyle = pen.fillStyle = INK;
    pen.lineWidth = 1;
    pen.strokeRect(plot.left, plot.top, plot.width, plot.height);
    pen.font = "26px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.textAlign = "right";
    for (const [at, text] of second.ticks) pen.fillText(text, plot.left - 8, down(at), 85);
    pen.textAlign = "center";
    for (const [at, text] of first.ticks) pen.fillText(text, across(at), bottom + 24, 140);
    pen.fillText(first.name, across(0.5), bottom + 68, plot.width);
    pen.rotate(-Math.PI / 2);
    pen.fillText(second.name, -down(0.5), 18, plot.height);
    pen.resetTransform();
  }

  function draw() {
    const frame = data.frames[slider.value];
    const fixed = frame.fixed && regions(frame.fixed);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.save();
    pen.beginPath();
    pen.rect(plot.left, plot.top, plot.width, plot.height);
    pen.clip();
    if (fixed) tint(data.reject ? regions(frame.fixed, data.reject) : fixed);
    frame.hulls?.forEach(drawHull);
    pen.restore();
    for (const point of data.points) drawRow(point, data.points.length > 50 ? 5 : 10);
    if (frame.float) outline(regions(frame.float), "#e91e63", 8, true);
    if (fixed) outline(fixed, INK, 3, false);
    drawAxes();
    pen.lineWidth = 4;
    for (const [x, y, label] of frame.ringed) {
      // It may not be among the rows drawn, or may lie under the boundary.
      drawRow([x, y, label], 10);
      traceMark(x, y, 17);
      pen.stroke();
    }
    if (frame.common) drawCross(...frame.common);
    section.querySelector("output").textContent = frame.label;
  }

  data.classes.forEach((name, label) => {
    const entry = document.createElement("span");
    entry.style.setProperty("--colour", colour(label));
    entry.textContent = name;
    section.querySelector(".legend").append(entry, " ");
  });
  previous.addEventListener("click", () => { slider.stepDown(); draw(); });
  next.addEventListener("click", () => { slider.stepUp(); draw(); });
  slider.addEventListener("input", draw);
  // After Back, a browser may move the slider to where it was, and sends no input event for that.
  addEventListener("pageshow", draw);
  draw();
})();
