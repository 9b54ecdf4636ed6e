// Draws the chooser from the data that osmlib.report.curves puts in the page.
document.addEventListener("DOMContentLoaded", () => {
  const source = document.getElementById("curves-data");
  if (!source) return;
  const { streams, colours } = JSON.parse(source.textContent);
  const root = document.getElementById("curves");
  const factors = ["learner", "strategy", "availability"];
  const selects = {};
  let kept = [];

  function add(parent, tag, attributes = {}, text = "") {
    const isDrawn = tag === "svg" || parent instanceof SVGElement;
    const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  function offer(select, values) {
    const chosen = select.value;
    select.replaceChildren(...values.map((value) => new Option(value, value)));
    if (values.includes(chosen)) select.value = chosen;
  }

  const stream = () => streams.find(({ name }) => name === selects.stream.value);

  // Each list offers only what exists together with the choices to its left.
  function choose() {
    let curves = stream().curves;
    for (const factor of factors) {
      offer(selects[factor], [...new Set(curves.map((curve) => curve[factor]))].sort((a, b) => a - b || 0));
      curves = curves.filter((curve) => curve[factor] === selects[factor].value);
    }
    kept = [...kept.filter((curve) => curve !== curves[0] && stream().curves.includes(curve)), curves[0]];
    kept = kept.slice(-colours.length);
    draw();
  }

  function draw() {
    const { weeks, curves } = stream();
    const prior = curves.findLast((curve) => curve.learner === "prior" && curve.availability === "1");
    const lines = kept.map((curve, place) => ({ curve, colour: colours[place], dashes: "" }));
    if (prior && !kept.includes(prior)) lines.unshift({ curve: prior, colour: "#777777", dashes: "6 4" });
    const [width, height, left, bottom] = [Math.max(root.clientWidth, 300), 340, 56, 44];
    const top = Math.ceil(Math.max(...lines.flatMap(({ curve }) => curve.loss)) * 5) / 5;
    const days = weeks.map(Date.parse);
    const x = (block) => left + ((days[block] - days[0]) / (days.at(-1) - days[0] || 1)) * (width - left - 32);
    const y = (loss) => 12 + (1 - loss / top) * (height - bottom - 12);

    chart.replaceChildren();
    legend.replaceChildren();
    chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
    for (let tick = 0; tick <= 4; tick++) {
      const level = y((top * tick) / 4);
      add(chart, "line", { x1: left, x2: width - 32, y1: level, y2: level, stroke: "#e8e8e8" });
      add(chart, "text", { x: left - 6, y: level + 4, "text-anchor": "end" }, ((top * tick) / 4).toFixed(2));
    }
    const every = Math.ceil((weeks.length * 90) / width);
    weeks.forEach((week, block) => {
      if (block % every === 0) add(chart, "text", { x: x(block), y: height - 26, "text-anchor": "middle" }, week.slice(0, 7));
    });
    add(chart, "text", { x: width / 2, y: height - 6, "text-anchor": "middle" }, "Two-month block");
    add(chart, "text", { transform: `translate(14 ${height / 2}) rotate(-90)`, "text-anchor": "middle" }, "Log loss");
    for (const { curve, colour, dashes } of lines) {
      const points = curve.loss.map((loss, block) => [x(block), y(loss)]);
      add(chart, "polyline", { points: points.join(" "), fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes });
      for (const [cx, cy] of points) add(chart, "circle", { cx, cy, r: 2.5, fill: colour });
      const mean = curve.loss.reduce((sum, loss) => sum + loss) / curve.loss.length;
      const name = `${curve.learner}, ${curve.strategy}, α = ${curve.availability}`;
      add(legend, "li", { style: `--colour: ${colour}` }, `${name}: mean of the blocks ${mean.toFixed(3)}`);
    }
  }

  const choices = add(root, "div", { class: "choices" });
  for (const name of ["stream", ...factors]) {
    selects[name] = add(add(choices, "label", {}, name), "select", { name });
    selects[name].addEventListener("change", choose);
  }
  add(choices, "button", { type: "button" }, "Forget earlier curves").addEventListener("click", () => {
    kept = [];
    choose();
  });
  const chart = add(root, "svg", { role: "img", "aria-label": "Log loss over time for the chosen runs" });
  const legend = add(root, "ul", { "aria-live": "polite" });
  offer(selects.stream, streams.map(({ name }) => name));
  offer(selects.availability, ["0.3"]);
  choose();
  window.addEventListener("resize", draw);
});
