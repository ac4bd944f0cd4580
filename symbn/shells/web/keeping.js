// Where work is kept: in the tab for a reload, in the browser for the next visit, and in a link.

const LONGEST_LINK = 16000;

/** `observed` is a list of pairs, and `origin` the text as it was opened, so that edits can be told. */
export const BLANK = {
  text: "", origin: "", name: "network", normalize: false, question: "", observed: [], variable: "",
  entry: "", was: "", value: "", working: true, notation: "aima", served: "",
};

/** Whether there was room. An older copy is removed if there was not, since it would come back in this one's place. */
export function keep(key, work) {
  const kept = (storage) => {
    try {
      window[storage].removeItem(key);
      window[storage].setItem(key, JSON.stringify(work));
      return true;
    } catch {
      return false;
    }
  };
  return [kept("sessionStorage"), kept("localStorage")][0];
}

export function kept(key) {
  try {
    const work = JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key));
    return work && { ...BLANK, ...work };
  } catch {
    return null;
  }
}

/** A short stand-in for a text, to tell whether it has changed. */
export function digest(text) {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return `${text.length}:${hash}`;
}

/** The work goes after the #, which a browser sends to no server. Null if it is too long for a link. */
export function linkTo({ text, name, question, notation, observed, normalize, entry, was, value }) {
  const fields = new URLSearchParams({ network: text, name, question, notation });
  if (normalize) fields.append("normalize", "");
  if (entry) for (const field of Object.entries({ entry, was, value })) fields.append(...field);
  for (const [variable, state] of observed) {
    fields.append("observe", variable);
    fields.append("state", state);
  }
  const link = `${location.origin}/#${fields}`;
  return link.length <= LONGEST_LINK ? link : null;
}

/** The work in the address, if any. It is taken out, so that a reload keeps later edits. */
export function takeLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("network")) return null;
  history.replaceState(null, "", location.pathname);
  const states = fields.getAll("state");
  const plain = ["name", "question", "notation", "entry", "was", "value"].filter((key) => fields.has(key));
  return {
    ...Object.fromEntries(plain.map((key) => [key, fields.get(key)])),
    text: fields.get("network"),
    normalize: fields.has("normalize"),
    observed: fields.getAll("observe").map((variable, at) => [variable, states[at]]),
  };
}
