// Saves a card's figure as it is shown, with its title, in the light colours that print well.
document.addEventListener("click", (event) => {
  const button = event.target.closest(".save-svg, .save-png");
  const graph = button?.closest(".card").querySelector(".js-plotly-plot");
  if (!graph) return;
  const { title, file } = graph.layout.meta;
  const layout = { ...graph.layout, title: { text: title }, margin: { ...graph.layout.margin, t: 96 } };
  const format = button.matches(".save-svg") ? "svg" : "png";
  const size = { width: Math.max(graph.clientWidth, 760), height: graph.clientHeight + 70, scale: format === "png" ? 2 : 1 };
  Plotly.downloadImage({ data: graph.data, layout }, { format, filename: file, ...size });
});
