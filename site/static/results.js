// The list of pages that the word search finds. Text reaches the page only as text nodes.

import { element } from "./page.js";
import { readIndex, searchWords } from "./words.js";

const TAG_STYLES = { Symptom: "alarm", Harmless: "good", Cure: "good" };

const status = document.getElementById("status");
const results = document.getElementById("results");
let index;
let latest = 0;

function card({ address, title, kind, summary }) {
  const tag = element("span", { className: `tag ${TAG_STYLES[kind] ?? ""}` }, kind);
  const heading = element("h3", {}, element("a", { href: address }, title));
  const head = element("div", { className: "card-head" }, heading, tag);
  return element("li", { className: "card" }, head, element("p", {}, summary));
}

async function find(text) {
  index ??= fetch("static/search.json").then((response) => response.json()).then(readIndex);
  return searchWords(await index, text);
}

/** List the pages for `text`, and return them. Beside a diagnosis, finding none is no news. */
export async function showResults(text, { besideDiagnosis }) {
  const turn = ++latest;
  results.ariaBusy = "true";
  let pages = [];
  let message = "";
  try {
    pages = text.trim() ? await find(text) : [];
    if (text.trim() && !besideDiagnosis) {
      message = pages.length
        ? `${pages.length} result${pages.length > 1 ? "s" : ""}`
        : "Nothing found. Try other words, or start from where it stops.";
    }
  } catch {
    index = undefined;
    message = "The search could not load its index. Check the connection, and try again.";
  }
  if (turn !== latest) return [];
  const list = [element("h2", {}, "Pages with these words"), element("ol", { className: "cards" }, ...pages.map(card))];
  results.replaceChildren(...(pages.length ? list : []));
  results.ariaBusy = null;
  status.textContent = message;
  return pages;
}
