// The letter on screen follows the ticks. Without this, the server shows it before anything is sent.
"use strict";

{
  const form = document.getElementById("together");
  let latest = null; // An earlier answer may come later.

  async function refresh() {
    const asked = (latest = post(form.dataset.preview, new FormData(form)).then((answer) => answer.text()));
    const html = await asked.catch(() => "");
    if (asked !== latest) return;
    const fresh = parse(html).getElementById("whole");
    if (fresh) document.getElementById("whole").replaceWith(fresh);
    document.getElementById("update")?.toggleAttribute("hidden", Boolean(fresh));
  }

  document.getElementById("update")?.setAttribute("hidden", "");
  form.addEventListener("change", ({ target }) => target.type === "checkbox" && refresh());
}
