// One video at a time: its player, its curve, and its moments and shots.

const byId = (id) => document.getElementById(id);
const [player, slider] = [byId("player"), byId("curve")];
const playhead = make("div", "playhead");
let video, curve, chart;

function thumbnail(time) {
  if (!video.sheet) return "";
  const { url, times, columns, aspect } = video.sheet;
  const distances = times.map((at) => Math.abs(at - time));
  const index = distances.indexOf(Math.min(...distances));
  const lines = Math.ceil(times.length / columns);
  const place = (at, count) => percent(at / Math.max(count - 1, 1));
  return styled(make("span", "thumb"), {
    aspectRatio: aspect,
    backgroundImage: `url("${url}")`,
    backgroundSize: `${percent(columns)} ${percent(lines)}`,
    backgroundPosition: `${place(index % columns, columns)} ${place(Math.floor(index / columns), lines)}`,
  });
}

function seek(time) {
  player.currentTime = clamp(time, 0, video.duration);
  follow();
}

function follow() {
  const time = Math.min(player.currentTime, video.duration);
  const text = `${clock(time)} of ${clock(video.duration)}${curve ? ` · ${fixed(curve.at(time))}` : ""}`;
  playhead.style.left = percent(time / video.duration);
  byId("now").textContent = slider.ariaValueText = text;
  slider.ariaValueNow = Math.floor(time);
}

function followWhilePlaying() {
  follow();
  if (!player.paused) requestAnimationFrame(followWhilePlaying);
}

function drawCurve() {
  chart = new Chart(slider, timeAxis(video.duration), axisAround(curve.points.map(([, y]) => y), 4));
  chart.line("predicted", [[0, curve.at(0)], ...curve.points, [video.duration, curve.at(video.duration)]]);
  for (const [kind, moments] of [["strong", video.strongest], ["weak", video.weakest]]) {
    for (const [start, end] of moments) {
      const [left, right] = [start, video.duration - end].map((time) => percent(Math.max(time, 0) / video.duration));
      slider.append(styled(make("div", `band ${kind}`), { left, right }));
    }
  }
  slider.append(playhead);
  slider.ariaValueMax = Math.floor(video.duration);
  chart.explain((time) => [thumbnail(time), pair(clock(time), fixed(curve.at(time)))]);
}

function listSpans(id, spans, numbered = false) {
  byId(id).parentElement.hidden = !spans.length;
  fill(byId(id), spans.map(([start, end, score], index) => row(
    () => {
      seek(start + 0.002); // rounding must not leave the shot before on screen
      player.scrollIntoView({ block: "nearest" });
    },
    index < data.pictured ? thumbnail((start + end) / 2) : "",
    numbered ? make("b", "", index + 1) : "",
    make("span", "name number", `${clock(start)}–${clock(end)}`),
    make("span", "score number", fixed(score)),
  )));
}

function listClipScores() {
  byId("clips").hidden = !video.clips.length;
  byId("clips").replaceChildren(...video.clips.map(([task, score], index) => {
    const place = 1 + data.videos.filter((other) => other.clips[index][1] > score).length;
    const among = data.videos.length > 1 ? `Number ${place} of these ${data.videos.length}` : "For the whole video";
    return make("div", "", make("p", "note", task), make("p", "figure", fixed(score)), make("p", "note", among));
  }));
}

function show() {
  const index = Math.max(data.videos.findIndex(({ id }) => `#${encodeURIComponent(id)}` === location.hash), 0);
  video = data.videos[index];
  curve = video.curve && unpack(video.curve);
  byId("choice").selectedIndex = index;
  byId("title").textContent = video.id;
  byId("about").textContent = [clock(video.duration), video.caption, video.preview && "playing a small copy"]
    .filter(Boolean).join(" · ");

  byId("missing").hidden = true;
  player.hidden = !video.url;
  if (video.url) player.src = video.url;
  else player.pause();
  byId("timeline").hidden = !curve;
  if (curve) drawCurve();
  listSpans("strongest", video.strongest);
  listSpans("weakest", video.weakest);
  listSpans("shots", video.shots, true);
  listClipScores();
  follow();
}

slider.onpointerdown = (pointer) => {
  slider.setPointerCapture(pointer.pointerId);
  seek(chart.valueUnder(pointer));
};
slider.addEventListener("pointermove", (pointer) => {
  if (slider.hasPointerCapture(pointer.pointerId)) seek(chart.valueUnder(pointer));
});
slider.onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -10, ArrowUp: 10, PageDown: -60, PageUp: 60, Home: -Infinity, End: Infinity };
  if (event.key in by) seek(player.currentTime + by[event.key]);
  else if (event.key !== " ") return;
  else if (player.paused) player.play().catch(() => {}); // a pause can overtake it
  else player.pause();
  event.preventDefault();
};
player.onplay = followWhilePlaying;
player.ontimeupdate = follow;
player.onerror = () => (byId("missing").hidden = false);
byId("choice").onchange = ({ target }) => (location.hash = encodeURIComponent(data.videos[target.selectedIndex].id));
onhashchange = show;
show();
