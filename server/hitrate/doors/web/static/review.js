// The review page: ignoring the second half of a double press, and finding one option among many.
"use strict";

(() => {
  const SETTLE_MS = 500;
  const LAST_PRESS = "hitrate.lastPress";
  const buttons = document.querySelectorAll(".answering button");
  let press = "pointer";

  // The next decision can arrive between two halves of a double press, and the second would answer it unseen.
  let repeated = sessionStorage.getItem(LAST_PRESS);
  sessionStorage.removeItem(LAST_PRESS);
  if (repeated === "pointer") buttons.forEach((button) => button.setAttribute("aria-disabled", "true"));
  setTimeout(() => {
    repeated = null;
    buttons.forEach((button) => button.removeAttribute("aria-disabled"));
  }, SETTLE_MS);

  addEventListener("pointerdown", () => (press = "pointer"), true);
  addEventListener("keydown", (event) => (press = event.key), true);
  addEventListener("input", () => (repeated = null), true);
  addEventListener(
    "submit",
    (event) => {
      if (!event.target.matches(".answering, .undo")) return;
      if (press === repeated) event.preventDefault();
      else sessionStorage.setItem(LAST_PRESS, press);
    },
    true,
  );

  const options = [...document.querySelectorAll(".many button")];
  if (!options.length) return;
  const field = document.querySelector(".other [name=best]");
  const plain = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ").trim();
  let picked;

  function narrow() {
    const typed = plain(field.value);
    const words = typed.split(" ");
    for (const option of options) option.hidden = !words.every((word) => plain(option.textContent).includes(word));
    const shown = options.filter((option) => !option.hidden);
    const exact = shown.filter((option) => [...option.firstChild.childNodes].some((part) => plain(part.textContent) === typed));
    const best = exact.length ? exact : shown;
    picked = typed && best.length === 1 ? best[0] : undefined;
    for (const option of options) option.classList.toggle("picked", option === picked);
    const count = `${shown.length} of ${options.length} options`;
    document.querySelector(".matches").textContent = picked ? `${count}. Enter picks ${picked.textContent}` : count;
  }

  field.addEventListener("input", narrow);
  field.form.addEventListener("submit", (event) => {
    if (!picked || event.defaultPrevented) return;
    event.preventDefault();
    picked.click();
  });
  addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [field, ...options.filter((option) => !option.hidden)];
    if (!step || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  });
})();
