// Sends files in chunks, so that neither the browser nor the server ever holds a whole one.
(() => {
  // Outside Dash's tree, so that messages outlive the redrawing of the page.
  const status = Object.assign(document.createElement("div"), { className: "messages", role: "status" });
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true, id: "file-picker" });
  document.body.append(status, picker);
  const root = () => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
  const LITTER = /^(\.|__MACOSX$|~\$|thumbs\.db$|desktop\.ini$|read_?me|licen[cs]e)/i;
  const MOST_FILES = 1000;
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

  function fail({ row, words, bar }, message) {
    bar.remove();
    row.className = "failed";
    words.textContent = message;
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
        fail(upload, error instanceof TypeError ? `${upload.file.name} could not be sent. Is scorelens still running?` : error.message);
      }
    }
    if (!arrived) return;
    const page = `${root()}studies/${target.study}/files`;
    if (location.pathname === page) dash_clientside.set_props("refresh", { data: Date.now() });
    else dash_clientside.set_props("url", { href: page });
  }

  // Each file in a dropped folder, with its path from there. Hidden files, a README and the like are passed over.
  async function filesIn(entry, path) {
    if (entry.isFile) return [{ file: await new Promise((resolve, reject) => entry.file(resolve, reject)), path }];
    const reader = entry.createReader();
    const more = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    const files = [];
    for (let entries = await more(); entries.length; entries = await more()) {
      for (const inner of entries.filter(({ name }) => !LITTER.test(name))) {
        files.push(...(await filesIn(inner, [...path, inner.name])));
        if (files.length > MOST_FILES) throw new Error(`${entry.name} holds over ${MOST_FILES} files. Add them as one zip.`);
      }
    }
    return files.sort((a, b) => a.path.join("/").localeCompare(b.path.join("/")));
  }

  // Files of one name are named for their folders too, as the server names those of a study.toml.
  async function dropped(items) {
    const nested = await Promise.all(
      items.map(({ entry, file }) => {
        if (!entry?.isDirectory) return [{ file, path: [file.name] }];
        return filesIn(entry, items.length > 1 ? [entry.name] : []);
      }),
    );
    const files = nested.flat();
    if (!files.length) throw new Error("The folder holds no files.");
    if (2 * files.filter(({ file }) => file.type.startsWith("image/")).length > Math.max(files.length, 4)) {
      throw new Error("These are photographs. Put them all in one zip, and add that.");
    }
    const names = files.map(({ file }) => file.name.toLowerCase());
    return files.map(({ file, path }, at) => {
      const isAlone = names.indexOf(names[at]) === names.lastIndexOf(names[at]);
      return isAlone ? file : new File([file], path.join("_"));
    });
  }

  async function upload(chosen) {
    const study = document.querySelector(".drop-zone")?.value;
    if (study === undefined) return;
    status.querySelectorAll(".failed").forEach((row) => row.remove());
    try {
      // A study.toml goes last, since it replaces what was guessed about the other files.
      const lines = (await chosen()).sort((a, b) => a.name.endsWith(".toml") - b.name.endsWith(".toml")).map(line);
      queue = queue.then(() => sendAll(lines, study));
    } catch (error) {
      fail(line({ name: "" }), error.message);
    }
  }

  picker.onchange = () => {
    upload(() => [...picker.files]);
    picker.value = "";
  };
  document.addEventListener("click", (event) => event.target.closest(".drop-zone") && picker.click());
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", kind === "dragover");
      if (kind !== "drop") return;
      // The browser empties the list once this handler returns.
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      upload(() => dropped(items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }))));
    });
  }
})();
