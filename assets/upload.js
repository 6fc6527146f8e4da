// Sends files in chunks, so that neither the browser nor the server ever holds a whole one.
(() => {
  // Outside Dash's tree, so that messages outlive the redrawing of the page.
  const status = Object.assign(document.createElement("div"), { className: "messages", role: "status" });
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true, id: "file-picker" });
  document.body.append(status, picker);
  const root = () => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
  let queue = Promise.resolve();

  function line(file) {
    const row = document.createElement("div");
    const words = Object.assign(document.createElement("span"), { textContent: file.name });
    const bar = Object.assign(document.createElement("progress"), { max: file.size || 1, value: 0 });
    const close = Object.assign(document.createElement("button"), { textContent: "×", title: "Close" });
    const stop = new AbortController();
    close.onclick = () => {
      stop.abort();
      row.remove();
    };
    row.append(words, close, bar);
    status.append(row);
    return { file, row, words, bar, signal: stop.signal };
  }

  async function ask(url, options) {
    const response = await fetch(url, options);
    const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  async function send({ file, words, bar, signal }, target) {
    const body = JSON.stringify({ study: target.study, name: file.name, size: file.size });
    const begun = await ask(`${root()}api/uploads`, { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
    target.study = begun.study;
    const url = `${root()}api/studies/${begun.study}/uploads/${begun.upload}`;
    const abandon = () => ask(url, { method: "DELETE", keepalive: true }).catch(() => target);
    addEventListener("pagehide", abandon);
    let answer = {};
    try {
      for (let offset = 0; offset < file.size; offset += begun.chunk) {
        const isLast = offset + begun.chunk >= file.size;
        const share = Math.floor((100 * offset) / file.size);
        words.textContent = isLast ? `${file.name}: reading…` : `${file.name}: ${share}% sent`;
        // The last chunk adds the file to the study, where the Files page can remove it.
        answer = await ask(`${url}/${offset}`, { method: "PUT", body: file.slice(offset, offset + begun.chunk), signal: isLast ? null : signal });
        bar.value = offset + begun.chunk;
      }
    } catch (error) {
      target.study = (await abandon()).study;
      throw error;
    } finally {
      removeEventListener("pagehide", abandon);
    }
    return answer;
  }

  async function sendAll(lines, study) {
    const target = { study };
    let arrived = false;
    for (const upload of lines) {
      try {
        const { apart } = await send(upload, target);
        if (apart) {
          const link = Object.assign(document.createElement("a"), { textContent: "Open it", href: `${root()}studies/${apart}/data` });
          upload.bar.remove();
          upload.words.replaceChildren(`${upload.file.name} is a whole study, and was added to your studies. `, link);
        } else {
          upload.row.remove();
          arrived = true;
        }
      } catch (error) {
        upload.bar.remove();
        upload.row.className = "failed";
        upload.words.textContent = error instanceof TypeError ? `${upload.file.name} could not be sent. Is scorelens still running?` : error.message;
      }
    }
    if (!arrived) return;
    const page = `${root()}studies/${target.study}/files`;
    if (location.pathname === page) dash_clientside.set_props("refresh", { data: Date.now() });
    else dash_clientside.set_props("url", { href: page });
  }

  function upload(files) {
    const zone = document.querySelector(".drop-zone");
    if (!zone) return;
    status.querySelectorAll(".failed").forEach((row) => row.remove());
    // A study.toml goes last, since it replaces what was guessed about the other files.
    const lines = [...files].sort((a, b) => a.name.endsWith(".toml") - b.name.endsWith(".toml")).map(line);
    queue = queue.then(() => sendAll(lines, zone.value));
  }

  picker.onchange = () => {
    upload(picker.files);
    picker.value = "";
  };
  document.addEventListener("click", (event) => event.target.closest(".drop-zone") && picker.click());
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", kind === "dragover");
      if (kind === "drop") upload(event.dataTransfer.files);
    });
  }
})();
