// The network's text, with line numbers and its error marked in place.

import { byId, html, problem, quiet } from "./elements.js";

const MOST_LINES_MIRRORED = 3000;
const COMMENT = /^((?:[^#"]|"(?:[^"\\]|\\.)*")*)(#.*)$/;
const [editor, area, mirror, status] = ["editor", "text", "mirror", "text-status"].map(byId);

export function showText(text, error = null) {
  if (area.value !== text) area.value = text;
  const lines = area.value.split("\n");
  const isLong = lines.length > MOST_LINES_MIRRORED;
  editor.classList.toggle("long", isLong);
  const mirrored = (line, at) => (at + 1 === error?.line ? marked(line, error) : coloured(line));
  mirror.replaceChildren(...(isLong ? [] : lines.map(mirrored)));
}

export function showValid(...sentences) {
  area.ariaInvalid = "false";
  status.replaceChildren(...sentences.map(quiet));
}

export function showError(error) {
  area.ariaInvalid = "true";
  showText(area.value, error);
  const jump = error.line ? [html("button", { onclick: () => select(error) }, `Line ${error.line}`)] : [];
  status.replaceChildren(problem({ ...error, excerpt: "" }, ...jump));
}

function coloured(line) {
  const [, code, comment] = COMMENT.exec(line) ?? [null, line, ""];
  return html("div", {}, code, comment && html("span", { className: "comment" }, comment));
}

/** The text before the error, at it and after it. The server counts code points, not UTF-16 units. */
function cut(line, { column, length }) {
  const points = [...line];
  const [start, end] = [column - 1, column - 1 + length];
  return [points.slice(0, start), points.slice(start, end), points.slice(end)].map((part) => part.join(""));
}

function marked(line, error) {
  const [before, at, after] = cut(line, error);
  return html("div", { className: "wrong" }, before, html("mark", {}, at), after);
}

function select(error) {
  const lines = area.value.split("\n");
  const [before, at] = cut(lines[error.line - 1] ?? "", error);
  const start = lines.slice(0, error.line - 1).reduce((sum, line) => sum + line.length + 1, before.length);
  area.setSelectionRange(start, start + at.length);
  area.focus({ preventScroll: true });
  mirror.querySelector(".wrong")?.scrollIntoView({ block: "center" });
}
