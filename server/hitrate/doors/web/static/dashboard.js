// Only conveniences: every page works without this file.
"use strict";

let sending = false;

// A second press before the next page arrives would answer the same decision twice.
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (sending) event.preventDefault();
  sending = true;
});
addEventListener("pageshow", () => (sending = false));

addEventListener("keydown", (event) => {
  const field = event.target.closest("input, select, textarea");
  // An empty answer has no use for the arrows, and they must skip and undo while it has the focus.
  const typing = field && !(field.name === "best" && !field.value && event.key.startsWith("Arrow"));
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = document.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key)}" i]`);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
