// Follows the page's requests: shows how far a slow one is, and says why a button did nothing.
// Once a session has ended, reloading leads to the login and then back here.
(() => {
  const PATIENCE = 1000, POLL = 500, RETRY = 2000; // milliseconds
  const NO_ANSWER = "The server does not answer. Is scorelens still running?";
  // A newer request for one of these makes the older one useless.
  const DRAWN = /^(\.\.content\.children|panel\.children|detail\.children)/;

  const send = window.fetch;
  const windowId = String(crypto.getRandomValues(new Uint32Array(1)));
  const pending = new Set();
  const drawing = new Map();
  let isHalfDrawn = false; // whether a part of the page failed to arrive
  const made = (tag, more) => Object.assign(document.createElement(tag), more);
  const messages = () => document.querySelector(".messages");
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  const address = (path) => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix + path;

  function complain(message) {
    if ([...messages().children].some((row) => row.firstChild.textContent === message)) return null;
    const row = made("div", { className: "failed" });
    row.append(made("span", { textContent: message }), made("button", { textContent: "×", title: "Close", onclick: () => row.remove() }));
    messages().append(row);
    return row;
  }

  async function awaitServer() {
    const row = complain(NO_ANSWER);
    if (!row) return;
    do await pause(RETRY);
    while (!(await send(address("healthz")).then((answer) => answer.ok, () => false)));
    row.remove();
    if (isHalfDrawn) location.reload();
  }

  async function showProgress() {
    if (document.querySelector(".messages .slow")) return;
    const work = address(`api/work/${windowId}`);
    const [row, label, bar] = [made("div", { className: "slow" }), made("span", { textContent: "Working…" }), made("progress", { ariaLabel: "Progress" })];
    const cancel = made("button", { textContent: "Cancel", onclick: () => send(work, { method: "DELETE" }).catch(() => {}) });
    row.append(label, cancel, bar);
    messages().append(row);
    while ([...pending].some((request) => request.isSlow)) {
      const step = await send(work).then((answer) => answer.json()).catch(() => ({}));
      if (step.label) label.textContent = `${step.label}… ${step.seconds} s`;
      if (Number.isFinite(step.share)) bar.value = step.share;
      else bar.removeAttribute("value");
      await Promise.race([pause(POLL), Promise.allSettled([...pending].map((request) => request.answer))]);
    }
    row.remove();
  }

  // The server stops work whose request is gone.
  function replacing(output) {
    if (!DRAWN.test(output)) return null;
    drawing.get(output)?.abort();
    drawing.set(output, new AbortController());
    return drawing.get(output).signal;
  }

  async function callBack(url, options) {
    const { output } = JSON.parse(options.body);
    const signal = replacing(output);
    const request = { answer: send(url, { ...options, signal, headers: { ...options.headers, "X-Scorelens-Window": windowId } }) };
    const timer = setTimeout(() => {
      request.isSlow = true;
      showProgress();
    }, PATIENCE);
    pending.add(request);
    try {
      return await request.answer;
    } catch (error) {
      if (signal?.aborted) return new Response(null, { status: 204 });
      isHalfDrawn ||= Boolean(signal);
      awaitServer();
      throw error;
    } finally {
      clearTimeout(timer);
      pending.delete(request);
      // An answer that has begun to arrive is left to Dash, which ignores an outdated one.
      if (drawing.get(output)?.signal === signal) drawing.delete(output);
    }
  }

  window.fetch = async (...request) => {
    const isCallback = String(request[0]).includes("_dash-update-component");
    const response = await (isCallback ? callBack : send)(...request);
    if (response.status === 401) location.reload();
    else if (isCallback && [502, 503].includes(response.status)) awaitServer(); // from a proxy
    else if (isCallback && !response.ok) {
      const answer = await response.clone().json().catch(() => ({}));
      complain(answer.error ?? "That did not work. The server's log has the details.");
    }
    return response;
  };
})();
