// Keeps the address and the controls in step, so that reload, back and a pasted link all work.
(() => {
  // Settings that concern one card, which has a callback of its own.
  const LOCAL = ["probe", "probe_partition", "maps", "map_partition"];
  let written = null;
  let shown = null;

  const here = () => location.pathname + location.search;

  function write(changes) {
    const settings = new URLSearchParams(location.search);
    const before = settings.toString();
    for (const [name, value] of Object.entries(changes)) {
      if (value === null) settings.delete(name);
      else settings.set(name, value);
    }
    if (settings.toString() === before) return false;
    const search = settings.size ? `?${settings}` : "";
    written = location.pathname + search;
    dash_clientside.set_props("url", { href: written });
    return true;
  }

  function withoutLocal() {
    const settings = new URLSearchParams(location.search);
    LOCAL.forEach((name) => settings.delete(name));
    return `${location.pathname}?${settings}`;
  }

  window.dash_clientside = window.dash_clientside || {};
  dash_clientside.address = {
    route() {
      const same = dash_clientside.no_update;
      const byControl = here() === written;
      const onlyLocal = byControl && withoutLocal() === shown;
      if (!byControl) written = null;
      if (!shown?.startsWith(`${location.pathname}?`)) window.scrollTo(0, 0);
      shown = withoutLocal();
      return [byControl ? same : here(), onlyLocal ? same : here(), onlyLocal ? here() : same];
    },

    fromControls() {
      const context = dash_clientside.callback_context;
      // Controls that have just been drawn, or removed, all report at once. A person changes one.
      if (context.triggered.length !== 1 || !context.triggered_id) return;
      const { setting, default: initial } = context.triggered_id;
      const value = String(context.triggered[0].value ?? "");
      write({ [setting]: value === initial || value === "" ? null : value });
    },

    fit(clicks) {
      // Read from the page: the text may have been typed a moment ago.
      if (clicks) write({ formula: document.getElementById("formula").value });
    },

    chooseProbe(rows) {
      // The row that the page selected at first is no choice of the user's.
      if (rows?.[0] && document.activeElement?.closest("#probes")) {
        write({ probe: rows[0].probe, probe_partition: rows[0].partition });
      }
    },
  };
})();
