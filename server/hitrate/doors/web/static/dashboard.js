// Only conveniences: every page works without this file.
"use strict";

const DOUBLE_PRESS_MS = 1000;
let sentAt = -Infinity;

// A double press would send a form twice. The guard lapses, since a save that is stopped brings no new page.
addEventListener("submit", (event) => {
  if (event.target.method !== "post" || event.defaultPrevented) return;
  if (event.timeStamp - sentAt < DOUBLE_PRESS_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});
addEventListener("pageshow", () => (sentAt = -Infinity));

// A form that acts on what the filters show is held while they show something that has not been applied.
function holdScopedForms() {
  const changed = [...document.querySelectorAll("form.filters select")].some(
    (select) => select.selectedIndex !== Math.max(0, [...select.options].findIndex((one) => one.defaultSelected)),
  );
  for (const button of document.querySelectorAll("form.scoped button")) button.disabled = changed;
  for (const note of document.querySelectorAll("form.scoped .unapplied")) note.hidden = !changed;
}
addEventListener("change", holdScopedForms);
addEventListener("pageshow", () => setTimeout(holdScopedForms));

addEventListener("keydown", (event) => {
  const field = event.target.closest("input, select, textarea");
  // An empty answer has no use for these keys, and they must skip, undo and void while it has the focus.
  const typing = field && !(field.name === "best" && !field.value && /^(Arrow|\?)/.test(event.key));
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = document.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key)}" i]`);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
