// Starting the page. Each pane's module watches the state in work.js, and changes it.

import "./evidence.js";
import "./answer.js";
import "./sharing.js";
import { byId } from "./elements.js";
import { isNewRun, resumed } from "./library.js";
import { start } from "./requests.js";
import { offerExamples, openExample, openLink, openNamed } from "./shelf.js";
import { open } from "./work.js";

offerExamples(start.examples);
byId("notation").append(...start.notations.map((name) => new Option(name, name)));
byId("format").append(...start.formats.map((name) => new Option(`.${name}`, name)));

// Cancel goes out of sight when it is pressed, so it hands the focus on.
for (const button of document.querySelectorAll("[data-then]")) {
  button.addEventListener("click", () => byId(button.dataset.then).focus({ preventScroll: true }));
}

// A link comes first. Next, once for each run of the server, the network that it names.
const earlier = resumed();
if (!openLink()) {
  if (start.named && (isNewRun(start.run) || !earlier)) openNamed(start.named);
  else if (earlier) open(earlier);
  else openExample();
}

// What was typed before now would have been replaced by the work that was opened.
for (const box of document.querySelectorAll("[readonly]")) box.readOnly = false;
