// The case page. As with desk.js, it works without this, and the server checks everything again.
// Another script that fills in one of the form's inputs should dispatch a bubbling "input" event on it.
"use strict";

const letterForm = document.getElementById("letter-form");
const isOfTheLetter = ({ name }) => name === "source" || Boolean(name && letterForm.elements[`saved-${name}`]);

function guardTheRecipient(input) {
  const button = document.getElementById("send");
  const reason = document.getElementById("recipient-reason");
  let timer;

  function show(problem, isFinal, remark) {
    button.disabled = Boolean(problem);
    button.querySelector("[data-to]").textContent = problem ? "" : ` to ${input.value.trim()}`;
    reason.textContent = problem || remark || "Is this the merchant that the evidence names?";
    reason.className = problem && isFinal ? "problem" : "hint";
    input.setAttribute("aria-invalid", String(Boolean(problem && isFinal)));
  }

  async function askTheServer() {
    const recipient = input.value;
    const { problem, remark } = await (await post(input.dataset.check, { token: input.form.token.value, recipient })).json();
    if (input.value === recipient) show(problem, true, remark);
  }

  function check() {
    clearTimeout(timer);
    const isWhole = /^[^@\s,;<>]+@[^@\s,;<>]+\.[^@\s,;<>.]{2,}$/.test(input.value.trim());
    const toDo = input.value ? "Send is off until this is one whole address." : "Send is off until you type it, from your own records.";
    show(isWhole ? null : toDo, false);
    if (isWhole) timer = setTimeout(() => askTheServer().catch(() => {}), 250);
  }

  input.addEventListener("input", check);
  if (input.getAttribute("aria-invalid") === "true") button.disabled = true;
  else check();
  // On a narrow screen, focusing it would scroll past the evidence.
  if (!document.querySelector("[autofocus]") && input.getBoundingClientRect().bottom < innerHeight) input.focus();
}

// The server writes the letter. `shown` is replaced together with it, so it always stands for the letter on screen.
function followTheTyping() {
  let timer;
  let latest = 0;
  let isBehind = false;
  let isLeaving = false;

  function setBehind(value) {
    isBehind = value;
    for (const button of letterForm.querySelectorAll("[data-acts-on-letter]")) button.ariaDisabled = value ? "true" : null;
  }

  async function refresh(turn) {
    const response = await post(letterForm.dataset.preview, new FormData(letterForm)).catch(() => null);
    const page = parse((await response?.text().catch(() => "")) ?? "");
    if (turn !== latest) return;
    setBehind(false);
    const revision = page.querySelector("[data-revision]")?.dataset.revision;
    const isCurrent = revision === letterForm.revision.value;
    document.getElementById("not-following").hidden = isCurrent;
    if (revision && !isCurrent) document.getElementById("outdated").hidden = false;
    if (!isCurrent) return;
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh && fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
    }
    // Where the form stays in place beside the letter, the words can be brought into view without moving the box.
    const words = document.querySelector(`.letter [data-part="${document.activeElement.name}"]`);
    if (getComputedStyle(letterForm).position === "sticky") words?.scrollIntoView({ block: "nearest" });
  }

  letterForm.addEventListener("input", ({ target }) => {
    if (!isOfTheLetter(target)) return;
    // A value is either chosen from among the notice's or typed.
    for (const other of letterForm.querySelectorAll(`input[name="${target.name}"]`)) {
      if (other.type === "radio" && target.type !== "radio") other.checked = false;
      else if (target.type === "radio" && ["text", "date"].includes(other.type)) other.value = "";
    }
    target.removeAttribute("aria-invalid");
    document.getElementById(`${target.id}-problem`)?.remove();
    setBehind(true);
    clearTimeout(timer);
    timer = setTimeout(refresh, 150, ++latest);
  });
  // Enter sends only from the address.
  letterForm.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target.tagName !== "INPUT" || !isOfTheLetter(event.target)) return;
    event.preventDefault();
    if (["text", "date"].includes(event.target.type)) letterForm.requestSubmit(document.getElementById("save"));
  });
  letterForm.addEventListener("submit", () => (isLeaving = true));
  addEventListener("beforeunload", (event) => {
    const isUnsaved = isBehind || letterForm.querySelector("[data-unsaved], #not-following:not([hidden])");
    if (isUnsaved && !isLeaving) event.preventDefault();
  });
}

// The team's forms stand apart from the letter's, so a button of one would drop what was typed in the other.
function keepTheComment(box) {
  let isAdding = false;
  box.form.addEventListener("submit", () => (isAdding = true));
  addEventListener("beforeunload", (event) => {
    if (box.value.trim() && !isAdding) event.preventDefault();
  });
}

function readAgain() {
  if (!letterForm.dataset.preview) return location.replace(letterForm.dataset.page);
  const button = Object.assign(document.createElement("button"), { hidden: true, formNoValidate: true });
  button.formAction = letterForm.dataset.preview;
  letterForm.requestSubmit(letterForm.appendChild(button));
}

function reportPresence({ present, revision, token, follow }) {
  setInterval(async () => {
    const now = await post(present, { token }).then((response) => response.json()).catch(() => null);
    if (!now || String(now.revision) === revision) return;
    if (follow) location.replace(follow);
    else document.getElementById("outdated").hidden = false;
  }, follow ? 1500 : 15000);
}

// The answer to a button may be this page, and reloading it must not press the button again.
if ("posted" in letterForm.dataset) history.replaceState(null, "", letterForm.dataset.page);
if (document.getElementById("save")) followTheTyping();
document.querySelector("#outdated button").addEventListener("click", readAgain);
document.querySelectorAll("#team textarea").forEach(keepTheComment);
document.querySelectorAll("#recipient").forEach(guardTheRecipient);
document.querySelectorAll("[data-present]").forEach((heading) => reportPresence(heading.dataset));
