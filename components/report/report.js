// Draws the figures, and shows one finding at a time while the address ends in #slide-N.
const plots = [...document.querySelectorAll(".plot")];
const slides = [...document.querySelectorAll(".slide")];
const current = () => Math.min(Number(location.hash.match(/^#slide-(\d+)$/)?.[1] ?? 0), slides.length);

function draw(plot, scale) {
  const enlarged = (key, value) => (/font$/.test(key) && value?.size ? { ...value, size: value.size * scale } : value);
  const { data, layout } = JSON.parse(JSON.stringify(FIGURES[plots.indexOf(plot)], enlarged));
  for (const trace of data) {
    if (typeof trace.marker?.size === "number") trace.marker.size *= scale;
    if (trace.line?.width) trace.line.width *= scale;
  }
  const top = layout.annotations?.some((note) => note.yref === "paper") ? 40 * scale : 10;
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  Plotly.newPlot(plot, data, { ...layout, ...size, title: null, margin: { ...layout.margin, t: top } }, { ...CONFIG, responsive: false });
}

function show() {
  const number = current();
  document.body.classList.toggle("presenting", number > 0);
  slides.forEach((slide, index) => slide.classList.toggle("current", index + 1 === number));
  document.getElementById("place").textContent = `${number} / ${slides.length}`;
  const shown = number ? slides[number - 1].querySelectorAll(".plot") : plots;
  shown.forEach((plot) => draw(plot, number ? Math.max(Math.min(innerHeight / 540, innerWidth / 960), 1) : 0.92));
}

const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity, End: Infinity };
addEventListener("keydown", (event) => {
  if (!current() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") location.hash = "";
  if (event.key.toLowerCase() === "f") document.documentElement.requestFullscreen();
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  location.replace(`#slide-${Math.min(Math.max(current() + STEPS[event.key], 1), slides.length)}`);
});
document.getElementById("present").onclick = () => (location.hash = "slide-1");
addEventListener("hashchange", () => (current() || document.body.classList.contains("presenting")) && show());
addEventListener("resize", () => current() && show());
show();
