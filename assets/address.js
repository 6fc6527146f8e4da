// Keeps the address and the controls in step, so that reload, back and a pasted link all work.
(() => {
  // Settings with this prefix choose what the page's detail shows, and redraw only that.
  const DETAIL = "show_";
  let written = null;
  let shown = null;
  const marked = new Set();

  const here = () => location.pathname + location.search;

  // These choose only what is looked at, and are not saved.
  const isPassing = (name) => name.startsWith(DETAIL) || name.endsWith("_tab") || name === "scale";

  const savedSettings = () => new URLSearchParams(document.querySelector("nav").dataset.settings);

  // A value of null goes back to the study's own, and an empty one to the default.
  function write(changes, redrawsPanel = false) {
    const settings = new URLSearchParams(location.search);
    const isSaved = !Object.keys(changes).every(isPassing);
    if (isSaved && !settings.has("saved")) {
      // The address gets the user's saved settings, so that going back to it undoes the change.
      [...savedSettings()].filter(([name]) => !settings.has(name)).forEach((pair) => settings.append(...pair));
      history.replaceState(history.state, "", `?${settings}`);
    }
    const before = settings.toString();
    for (const [name, value] of Object.entries(changes)) {
      const texts = value === null ? [] : [value].flat();
      if (String(settings.getAll(name)) === String(texts) && settings.has(name)) continue;
      settings.delete(name);
      texts.forEach((text) => settings.append(name, text));
    }
    const address = location.pathname + (settings.size ? `?${settings}` : "");
    if (isSaved) dash_clientside.set_props("chosen", { data: `${address}#${Object.keys(changes).join(" ")}` });
    if (settings.toString() === before) return;
    written = redrawsPanel ? null : address;
    dash_clientside.set_props("url", { href: address });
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
      const { setting, redraws } = context.triggered_id;
      const { value } = context.triggered[0];
      const isEmpty = ["", "*"].includes(String(value ?? ""));
      write({ [setting]: !isEmpty ? value : isPassing(setting) ? null : "" }, redraws);
    },

    // Puts the message of a bad value at its control, which has the setting's name as its id, its name or its `field`.
    mark(faults) {
      setTimeout(() => {
        for (const control of document.querySelectorAll("#panel [id]")) {
          const id = control.id.startsWith("{") && control.id.endsWith("}") ? JSON.parse(control.id) : control.id;
          const name = id.field ?? (control.name || id);
          const error = Object.hasOwn(faults ?? {}, name) ? faults[name] : null;
          if (error || marked.has(control.id)) dash_clientside.set_props(id, { error });
          if (error) control.closest("details")?.setAttribute("open", "");
          marked[error ? "add" : "delete"](control.id);
        }
      }, 50);
    },

    fit(clicks) {
      // Read from the page: the text may have been typed a moment ago.
      const editor = document.getElementById("formula");
      if (clicks) write({ [editor.name]: editor.value });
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

  document.addEventListener("click", (click) => {
    if (!click.target.closest(".reset")) return;
    const names = [...savedSettings().keys()].filter((name) => name !== "saved" && !isPassing(name));
    write(Object.fromEntries(names.map((name) => [name, null])), true);
  });

  // Plotly's own click event needs a hover before it, and so misses a quick click or a tap.
  document.addEventListener("click", (click) => {
    const area = click.target.closest(":is(.mret, .referral) .nsewdrag");
    const plot = area?.closest(".js-plotly-plot");
    if (!plot) return;
    const box = area.getBoundingClientRect();
    const along = ({ range: [low, high] }, share) => low + share * (high - low);
    const x = along(plot.layout.xaxis, (click.clientX - box.left) / box.width);
    const y = along(plot.layout.yaxis, (box.bottom - click.clientY) / box.height);
    // The referral plot's rates are on a logarithmic axis.
    if (area.closest(".referral")) return write({ risk: Math.min(10 ** y, 0.99).toPrecision(2) }, true);
    const curve = plot.data.find((trace) => trace.meta === "decides");
    const distance = (index) => Math.hypot(curve.x[index] - x, curve.y[index] - y);
    const nearest = [...curve.x.keys()].reduce((best, index) => (distance(index) < distance(best) ? index : best));
    write({ decision: curve.customdata[nearest][2].toPrecision(7) }, true);
  });
})();
