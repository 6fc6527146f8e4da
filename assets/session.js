// Says why a button did nothing. Once a session has ended, reloading leads to the login and then back here.
(() => {
  function complain(message) {
    const messages = document.querySelector(".messages");
    if ([...messages.children].some((row) => row.firstChild.textContent === message)) return;
    const row = Object.assign(document.createElement("div"), { className: "failed" });
    const close = Object.assign(document.createElement("button"), { textContent: "×", title: "Close", onclick: () => row.remove() });
    row.append(Object.assign(document.createElement("span"), { textContent: message }), close);
    messages.append(row);
  }

  const send = window.fetch;
  window.fetch = async (...request) => {
    const isCallback = String(request[0]).includes("_dash-update-component");
    const response = await send(...request).catch((error) => {
      if (isCallback) complain("The server does not answer. Is scorelens still running?");
      throw error;
    });
    if (response.status === 401) location.reload();
    else if (isCallback && !response.ok) {
      const answer = await response.clone().json().catch(() => ({}));
      complain(answer.error ?? "That did not work. The server's log has the details.");
    }
    return response;
  };
})();
