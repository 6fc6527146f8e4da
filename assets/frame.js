// What the frame does when a page is drawn anew: name it, and keep the keyboard's place in it.
(() => {
  let focused = null;
  let form = null;
  document.addEventListener("focusin", (event) => (focused = event.target));
  document.addEventListener("pointerdown", () => (focused = null));

  function successor(lost) {
    const alike = [...document.querySelectorAll(lost.tagName)];
    const same = (other) => (lost.id ? other.id === lost.id : other.textContent === lost.textContent);
    return alike.find(same) ?? document.getElementById("content");
  }

  new MutationObserver(() => {
    if (focused && !focused.isConnected && document.activeElement === document.body) {
      successor(focused)?.focus({ preventScroll: true });
    }
    const opened = document.querySelector("#file-form h2");
    if (opened && opened.textContent !== form && !document.querySelector(".question")) opened.closest(".card").scrollIntoView({ block: "nearest" });
    form = opened?.textContent;
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.matches(".current") ? "page" : null;
    // Dash's upload component cannot give its hidden field a label.
    document.querySelector("#predictor-upload input")?.setAttribute("aria-label", "A saved predictor's file");
    const names = ["h1.unseen", ".study-name a"].map((place) => document.querySelector(place)?.textContent);
    const title = [...names, "scorelens"].filter(Boolean).join(" · ");
    if (document.title !== title) document.title = title;
  }).observe(document.body, { childList: true, subtree: true });

  document.addEventListener("click", (event) => {
    if (event.target.closest(".skip")) document.getElementById("content").focus();
    const toggle = event.target.closest(".hide-panel");
    if (toggle) toggle.ariaPressed = document.body.classList.toggle("without-panel");
  });
})();
