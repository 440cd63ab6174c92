// What both pages draw with. Users' text reaches the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const UNKNOWN = 255;

function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function makeSvg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

const percent = (share) => `${100 * share}%`;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const fixed = (value) => (Number.isFinite(value) ? (Math.round(100 * value) / 100).toFixed(2).replace("-", "−") : "none");
const plain = (value) => String(+value.toPrecision(6)).replace("-", "−");

function clock(time) {
  const text = new Date(1000 * time).toISOString().slice(11, 19);
  return text.replace(/^00:0?|^0/, "");
}

/** A curve that page.py packed: its points, and its value at any time. */
function unpack({ step, low, unit, levels }) {
  const values = Array.from(atob(levels), (level) =>
    level.charCodeAt(0) === UNKNOWN ? NaN : low + unit * level.charCodeAt(0));
  return {
    points: values.map((value, index) => [(index + 0.5) * step, value]),
    at: (time) => values[Math.min(Math.floor(time / step), values.length - 1)],
  };
}

const ROUND_TIMES = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const roundNumbers = (least) => [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(least)));

/** From values to shares of a chart's side, with about that many ticks. */
function axis(low, high, ticks, label = plain, steps = roundNumbers) {
  const least = (high - low) / ticks;
  const step = steps(least).find((size) => size >= least) ?? least;
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return {
    share: (value) => (value - low) / (high - low),
    value: (share) => low + share * (high - low),
    ticks: Array.from({ length }, (_, index) => (first + index) * step),
    label,
  };
}

function axisAround(values, ticks = 5) {
  const known = values.filter(Number.isFinite);
  const [low, high] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b), known[0] ?? 0));
  const margin = 0.08 * (high - low) || 1;
  return axis(low - margin, high + margin, ticks);
}

function timeAxis(duration) {
  return axis(0, duration, innerWidth < 640 ? 5 : 9, clock, () => ROUND_TIMES);
}

class Chart {
  constructor(box, x, y) {
    Object.assign(this, { box, x, y });
    this.svg = makeSvg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none", "aria-hidden": true });
    box.replaceChildren(
      this.svg,
      ...x.ticks.map((at) => styled(make("span", "tick x", x.label(at)), { left: percent(x.share(at)) })),
      ...y.ticks.map((at) => styled(make("span", "tick y", y.label(at)), { top: percent(1 - y.share(at)) })),
    );
    for (const at of y.ticks) this.line("grid", [[x.value(0), at], [x.value(1), at]]);
  }

  /** Unknown values leave gaps, and a point between two gaps is a dot. */
  line(className, points) {
    let joined = false;
    const steps = points.map(([x, y]) => {
      const to = `${(1000 * clamp(this.x.share(x), 0, 1)).toFixed(1)} ${(1000 - 1000 * this.y.share(y)).toFixed(1)}`;
      const step = joined ? `L${to}` : `M${to}h0`;
      joined = Number.isFinite(y);
      return joined ? step : "";
    });
    const classes = `${className} ${points.length > 600 ? "dense" : ""}`;
    this.svg.append(makeSvg("path", { class: classes, d: steps.join("") }));
  }

  dots(className, points) {
    this.line(className, points.flatMap((point) => [point, [0, NaN]]));
  }

  valueUnder(pointer) {
    const { left, width } = this.box.getBoundingClientRect();
    return this.x.value(clamp((pointer.clientX - left) / width, 0, 1));
  }

  /** Under the pointer, show the elements that `describe` gives for that value of x. */
  explain(describe) {
    const [rule, tip] = [make("div", "rule"), make("div", "tip")];
    this.box.onpointerleave = () => [rule, tip].forEach((element) => element.remove());
    this.box.onpointermove = (pointer) => {
      const value = this.valueUnder(pointer);
      const left = this.x.share(value) * this.box.clientWidth;
      tip.replaceChildren(...describe(value));
      this.box.append(rule, tip);
      rule.style.left = `${left}px`;
      tip.style.left = `${clamp(left - tip.offsetWidth / 2, 0, this.box.clientWidth - tip.offsetWidth)}px`;
    };
  }
}

const pair = (name, value) => make("div", "", make("span", "", name), make("b", "number", value));

function row(onclick, ...children) {
  return make("li", "", Object.assign(make("button", "", ...children), { onclick }));
}

// A list is one stop for the Tab key, however long. The arrow keys move within it.
function fill(list, rows) {
  list.replaceChildren(...rows);
  list.scrollTop = 0;
  const buttons = rows.map((item) => item.firstChild);
  buttons.forEach((button, index) => (button.tabIndex = index ? -1 : 0));
  list.onkeydown = (event) => {
    const now = buttons.indexOf(event.target);
    const to = { ArrowUp: now - 1, ArrowDown: now + 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (!buttons[to]) return;
    event.preventDefault();
    [buttons[now].tabIndex, buttons[to].tabIndex] = [-1, 0];
    buttons[to].focus();
  };
}
