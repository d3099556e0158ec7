// Conveniences only. Every page works without them, and the server checks everything again.
"use strict";

const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const post = (url, fields) => fetch(url, { method: "POST", body: new URLSearchParams(fields) });

function followTheSends() {
  let bar = document.getElementById("sends");
  let shownAt = Date.now();

  function countDown() {
    for (const span of bar.querySelectorAll("[data-countdown]")) {
      const left = Math.ceil(span.dataset.countdown - (Date.now() - shownAt) / 1000);
      span.textContent = left > 90 ? ` in ${Math.round(left / 60)} min` : left > 0 ? ` in ${left} s` : "";
    }
  }

  // Only the server knows whether a letter went, so the end of the count says nothing by itself.
  async function refresh() {
    const response = document.hidden ? null : await fetch(bar.dataset.refresh).catch(() => null);
    const fresh = response?.ok && parse(await response.text()).getElementById("sends");
    if (fresh && fresh.dataset.state !== bar.dataset.state) {
      if (bar.querySelector("details[open]")) fresh.querySelector("details")?.setAttribute("open", "");
      bar.replaceWith(fresh);
      [bar, shownAt] = [fresh, Date.now()];
      countDown();
    }
    if (bar.dataset.refresh) setTimeout(refresh, Date.now() - shownAt < 60_000 ? 1500 : 10_000);
  }

  if (!bar?.dataset.refresh) return;
  countDown();
  setInterval(countDown, 250);
  setTimeout(refresh, 1500);
}

function countCharacters(input) {
  const counter = input.parentElement.querySelector(".counter");
  const longest = Number(input.dataset.longest);
  const count = () => {
    const length = [...input.value.trim().replace(/\s+/g, " ")].length; // As the server counts.
    const excess = length > longest ? `Take out ${length - longest}.` : "";
    counter.textContent = `${length} of ${longest} characters. ${excess}`;
    counter.classList.toggle("problem", Boolean(excess));
    counter.hidden = input.tagName !== "TEXTAREA" && length < 0.8 * longest;
    input.setCustomValidity(excess && `Keep it to ${longest} characters; this has ${length}.`);
  };
  input.addEventListener("input", count);
  count();
}

function showTheTemplatesFields(select) {
  const show = () => {
    const wanted = select.selectedOptions[0].dataset.fields.split(" ");
    for (const field of select.closest("details, form").querySelectorAll("[data-field]")) field.hidden = !wanted.includes(field.dataset.field);
  };
  select.addEventListener("change", show);
  show();
}

// Against a double click. Another button is meant, as when both of the audit's files are downloaded.
function sendOnlyOnce(form) {
  let sentAt = 0;
  let sentBy;
  form.addEventListener("submit", (event) => {
    if (event.submitter === sentBy && Date.now() - sentAt < 1500) event.preventDefault();
    else [sentAt, sentBy] = [Date.now(), event.submitter];
  });
}

// The browser cannot point at an input that is folded away.
addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
// Going back must not bring an old address with it.
addEventListener("pageshow", ({ persisted }) => {
  const recipient = document.getElementById("recipient");
  if (!persisted || !recipient) return;
  recipient.value = "";
  recipient.dispatchEvent(new Event("input"));
});

followTheSends();
document.querySelectorAll("[data-longest]").forEach(countCharacters);
document.querySelectorAll("[data-shows-fields]").forEach(showTheTemplatesFields);
document.querySelectorAll("form[method=post]").forEach(sendOnlyOnce);
