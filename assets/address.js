// Keeps the address and the controls in step, so that reload, back and a pasted link all work.
(() => {
  // Settings with this prefix choose what the page's detail shows, and redraw only that.
  const DETAIL = "show_";
  let written = null;
  let shown = null;

  const here = () => location.pathname + location.search;

  function write(changes, redrawsPanel = false) {
    const settings = new URLSearchParams(location.search);
    const before = settings.toString();
    // The panel is drawn from the address, so a formula that was edited but not yet fitted has to go there too.
    const formula = document.getElementById("formula");
    if (redrawsPanel && formula && (settings.has("formula") || formula.value !== formula.closest("[data-drawn]").dataset.drawn)) {
      settings.set("formula", formula.value + (changes.partition_by ? " + partition" : ""));
    }
    for (const [name, value] of Object.entries(changes)) {
      if (value === null) settings.delete(name);
      else settings.set(name, value);
    }
    if (settings.toString() === before) return;
    const search = settings.size ? `?${settings}` : "";
    written = redrawsPanel ? null : location.pathname + search;
    dash_clientside.set_props("url", { href: location.pathname + search });
  }

  function withoutDetail() {
    const settings = new URLSearchParams(location.search);
    [...settings.keys()].filter((name) => name.startsWith(DETAIL)).forEach((name) => settings.delete(name));
    return `${location.pathname}?${settings}`;
  }

  // A list of usual values stays whole, whatever has been typed beside it.
  window.dashMantineFunctions = { unfiltered: ({ options }) => options };

  window.dash_clientside = window.dash_clientside || {};
  dash_clientside.address = {
    route() {
      const same = dash_clientside.no_update;
      const byControl = here() === written;
      const onlyDetail = byControl && withoutDetail() === shown;
      if (!byControl) written = null;
      if (!shown?.startsWith(`${location.pathname}?`)) window.scrollTo(0, 0);
      shown = withoutDetail();
      return [byControl ? same : here(), onlyDetail ? same : here(), onlyDetail ? here() : same];
    },

    fromControls() {
      const context = dash_clientside.callback_context;
      // Controls that have just been drawn, or removed, all report at once. A person changes one.
      if (context.triggered.length !== 1 || !context.triggered_id) return;
      const { setting, default: initial, redraws } = context.triggered_id;
      const value = String(context.triggered[0].value ?? "");
      write({ [setting]: value === initial || value === "" ? null : value }, redraws);
    },

    fit(clicks) {
      // Read from the page: the text may have been typed a moment ago.
      if (clicks) write({ formula: document.getElementById("formula").value, selected: null });
    },

    asInPaper(clicks) {
      // Its false match rate is the default.
      if (clicks) write({ method: "rmpl", fmr: null }, true);
    },

    zoom(change) {
      const plot = document.querySelector("#matrix .js-plotly-plot");
      if (change?.["xaxis.autorange"]) return write({ show_window: null });
      if (!plot || !Object.keys(change ?? {}).some((key) => key.includes("range["))) return;
      const span = (axis) => plot.layout[axis].range.map((end) => Math.max(Math.round(end), 1)).sort((a, b) => a - b).join("-");
      write({ show_window: `${span("yaxis")},${span("xaxis")}` });
    },

    chooseProbes(rows) {
      // The row that the page selected at first is no choice of the user's.
      if (rows?.length && document.activeElement?.closest("#probes")) {
        write({ show_probes: rows.slice(0, 6).map((probe) => probe.row).join() });
      }
    },
  };

  document.addEventListener("click", (click) => click.target.closest(".zoom-out") && write({ show_window: null }));

  // Plotly's own click event needs a hover before it, and so misses a quick click or a tap.
  document.addEventListener("click", (click) => {
    const area = click.target.closest(".mret .nsewdrag");
    const plot = area?.closest(".js-plotly-plot");
    const curve = plot?.data.find((trace) => trace.meta === "decides");
    if (!curve) return;
    const box = area.getBoundingClientRect();
    const along = ({ range: [low, high] }, share) => low + share * (high - low);
    const x = along(plot.layout.xaxis, (click.clientX - box.left) / box.width);
    const y = along(plot.layout.yaxis, (box.bottom - click.clientY) / box.height);
    const distance = (index) => Math.hypot(curve.x[index] - x, curve.y[index] - y);
    const nearest = [...curve.x.keys()].reduce((best, index) => (distance(index) < distance(best) ? index : best));
    write({ decision: curve.customdata[nearest][2].toPrecision(7) }, true);
  });
})();
