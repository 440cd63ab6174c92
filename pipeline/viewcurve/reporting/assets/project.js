// One task at a time. Its tables are in the HTML; its test cases and training curves are drawn here.

function drawCurves(box, task, item, run) {
  const curves = [
    ["position", "Position only", unpack(item.predicted[task.baseline])],
    ["actual", "True", unpack(item.actual)],
    ["predicted", "Predicted", unpack(item.predicted[run])],
  ];
  const x = item.of_files ? axis(0, item.duration, Math.min(8, item.duration)) : timeAxis(item.duration);
  const chart = new Chart(box, x, axisAround(curves.flatMap(([, , curve]) => curve.points.map(([, y]) => y))));
  for (const [className, , curve] of curves) chart.line(className, curve.points);
  chart.explain((time) => [
    make("b", "", item.of_files ? `Shot ${Math.max(Math.ceil(time), 1)}` : clock(time)),
    ...curves.map(([, name, curve]) => pair(name, fixed(curve.at(time)))),
  ]);
}

function drawClips(box, task, item, run) {
  const point = (clip) => [clip.actual, clip.predicted[run]];
  const points = task.cases.map(point);
  const scale = axisAround(points.flat());
  const chart = new Chart(box, scale, scale);
  chart.line("position", [0, 1].map((share) => [scale.value(share), scale.value(share)]));
  chart.dots("dots", points);
  chart.dots("chosen", [point(item)]);
}

function setUpCases(article, task) {
  const [run, order, find] = ["run", "order", "find"].map((name) => article.querySelector(`[name=${name}]`));
  const [list, figure] = [".rows", ".cases figure"].map((selector) => article.querySelector(selector));
  const clips = task.kind === "clip";

  function choose(item, button) {
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.ariaCurrent = true;
    const scores = clips && `True ${fixed(item.actual)}, predicted ${fixed(item.predicted[run.value])}`;
    figure.querySelector("h3").textContent = item.id;
    figure.querySelector(".note").textContent = [item.caption, scores].filter(Boolean).join(" · ");
    (clips ? drawClips : drawCurves)(figure.querySelector(".chart"), task, item, run.value);
  }

  function update() {
    // A case with no figure has a constant curve, and goes last either way.
    const sign = (clips ? -1 : 1) * { worst: 1, best: -1, name: 0 }[order.value];
    const rank = (item) => sign && sign * (item.figures[run.value] ?? sign * 1e9);
    const items = task.cases
      .filter((item) => item.id.toLowerCase().includes(find.value.toLowerCase()))
      .sort((a, b) => rank(a) - rank(b));
    fill(list, items.map((item) => row(
      (event) => choose(item, event.currentTarget),
      make("span", "name", item.id),
      make("span", "number", fixed(item.figures[run.value])),
    )));
    figure.hidden = !items.length;
    list.querySelector("button")?.click();
  }

  run.onchange = order.onchange = find.oninput = update;
  update();
}

function trainingChart({ run, kept, loss, srcc }) {
  const box = make("div", "chart");
  const epochs = Math.max(loss.length, 2);
  const chart = new Chart(box, axis(1, epochs, Math.min(6, epochs - 1)), axisAround([...loss, ...srcc], 4));
  chart.line("position", [0, 1].map((share) => [kept, chart.y.value(share)]));
  chart.line("actual", loss.map((value, index) => [index + 1, value]));
  chart.line("predicted", srcc.map((value, index) => [index + 1, value]));
  chart.explain((at) => {
    const epoch = Math.min(Math.round(at), loss.length);
    return [make("b", "", `Epoch ${epoch}`), pair("Loss", fixed(loss[epoch - 1])), pair("SRCC", fixed(srcc[epoch - 1]))];
  });
  return make("figure", "", make("h3", "", run), box);
}

const articles = [...document.querySelectorAll(".task")];
const links = [...document.querySelectorAll("nav a")];

function show() {
  const shown = Math.max(links.findIndex((link) => link.hash === location.hash), 0);
  articles.forEach((article, index) => (article.hidden = index !== shown));
  links.forEach((link, index) => (link.ariaCurrent = index === shown));
}

articles.forEach((article, index) => {
  setUpCases(article, data[index]);
  article.querySelector(".training")?.append(...data[index].training.map(trainingChart));
});
onhashchange = show;
show();
