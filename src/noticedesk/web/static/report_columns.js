// The rows follow each choice at once. Without this, a button shows them; the server drafts only what it has shown.
"use strict";

function followTheChoices(form) {
  const status = document.getElementById("rows-status");
  let latest = 0;

  async function fetchPage() {
    const response = await post(form.action, new FormData(form));
    return parse(await response.text());
  }

  function replace(id, page) {
    const focused = document.activeElement.id;
    document.getElementById(id).replaceWith(page.getElementById(id));
    document.getElementById(focused)?.focus({ preventScroll: true });
  }

  const typesIn = (page) => [...page.querySelectorAll("#types select")].map((select) => select.name).join();

  form.addEventListener("change", async () => {
    const turn = ++latest;
    form.elements.draft.disabled = true;
    const page = await fetchPage().catch(() => null);
    if (turn !== latest) return;
    if (!page?.getElementById("rows")) {
      status.textContent = "The rows could not be shown. Press “Show the rows again”.";
      return;
    }
    // A list that is open must not be taken from under the pointer.
    if (typesIn(page) !== typesIn(document)) replace("types", page);
    replace("rows", page);
    status.textContent = document.getElementById("rows").dataset.summary;
  });
}

document.querySelectorAll("[data-form=columns]").forEach(followTheChoices);
