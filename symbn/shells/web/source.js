// The Network pane: edits go into the state, and the engine's account of the text comes back.

import { showError, showText, showValid } from "./editor.js";
import { byId, counted, html, on } from "./elements.js";
import { Lane } from "./requests.js";
import { owned } from "./shelf.js";
import { NO_SLIDER, change, redo, request, step, undo, watch, work } from "./work.js";

const TYPING_PAUSE_MS = 250;
const ONE_EDIT_MS = 1000;
const lane = new Lane();
let [typing, slow, lastKey] = [0, 0, -Infinity];

/** What is shown of the last network cannot be used on this one. */
function fade(stale) {
  for (const id of ["picture", "evidence", "numbers-body", "variable", "suggestions", "answer"]) {
    byId(id).classList.toggle("stale", stale);
    byId(id).inert = stale;
  }
}

export async function readNetwork() {
  clearTimeout(typing);
  clearTimeout(slow);
  if (!work.text.trim()) return fade(true), showValid("Type a network, or paste one in any format.");
  slow = setTimeout(() => (fade(true), showValid("Reading…")), 2 * TYPING_PAUSE_MS);
  const network = await request(lane, "network");
  if (!network) return;
  clearTimeout(slow);
  fade(Boolean(network.error));
  const toggle = (label) => html("button", { onclick: () => step({ ...owned(), normalize: !work.normalize }) }, label);
  if (network.error) return showError(network.error, network.error.normalizable ? toggle("Normalize") : "");
  const { variables, arcs, facts, notes, questions } = network;
  const size = facts ? counted(facts, "fact") : `${counted(variables.length, "variable")} and ${counted(arcs, "arc")}`;
  showValid(`${size}.`, ...notes, ...(work.normalize ? [toggle("Stop normalizing")] : []));
  const exists = ([name, state]) => variables.some((each) => each.name === name && each.states.includes(state));
  const observed = work.observed?.filter(exists);
  const isOutdated = !work.question || (work.offered && !questions.includes(work.question));
  change({
    network,
    question: isOutdated ? questions[0] : work.question,
    offered: isOutdated || work.offered,
    observed: observed?.length ? observed : null,
    variable: variables.some(({ table }) => table && table === work.variable) ? work.variable : network.table,
  });
}

watch(["text", "normalize", "opening"], (before) => {
  const isTyped = byId("text").value === work.text && before.opening === work.opening && before.text !== work.text;
  showText(work.text, before.opening !== work.opening);
  lane.drop();
  clearTimeout(typing);
  if (isTyped) return void (typing = setTimeout(readNetwork, TYPING_PAUSE_MS));
  lastKey = -Infinity;
  fade(true);
  readNetwork();
});

on("text", "input", ({ target: { value: text }, inputType, timeStamp }) => {
  if (text === work.text) return; // Chromium tells of each line of an insertion, once all are in.
  // An example of which no line is left has given way to another network, which takes nothing over from it.
  const isAnother = !work.id && !work.text.split("\n").some((line) => line.trim() && text.includes(line));
  const fresh = isAnother ? { ...owned("untitled"), origin: "", question: "", observed: null } : owned();
  const goesOn = timeStamp - lastKey < ONE_EDIT_MS && Math.abs(text.length - work.text.length) === 1;
  // The slider's entry may be gone, or have a new value.
  (goesOn ? change : step)({ text, ...NO_SLIDER, ...fresh });
  lastKey = inputType === "insertLineBreak" ? -Infinity : timeStamp;
});

// The browser's own undo knows nothing of texts that the page puts in, and would splice two networks together.
on("text", "beforeinput", (event) => {
  const travel = { historyUndo: undo, historyRedo: redo }[event.inputType];
  if (travel) event.preventDefault(), travel();
});
addEventListener("keydown", (event) => {
  const hasItsOwn = event.target.matches("input[type=text], #script");
  const travel = { z: event.shiftKey ? redo : undo, y: redo }[event.key?.toLowerCase()];
  if (travel && (event.ctrlKey || event.metaKey) && !event.altKey && !hasItsOwn) event.preventDefault(), travel();
});
