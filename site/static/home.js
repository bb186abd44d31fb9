// The home page's box. A few typed words are a search; anything else is a job to diagnose.

import { bytesOf, dropped, fetched, joined, picked, size, topLevel } from "./files.js";
import { element } from "./page.js";
import { showResults } from "./results.js";

const SEARCH_PAUSE_MS = 100;
const DIAGNOSIS_PAUSE_MS = 600;
const LONGEST_TEXT = 200_000; // more would make the box itself slow, so it becomes a file
const MOST_CHIPS = 12;
// Eight words at most, with no punctuation of logs and nothing as long as a secret.
const FEW_WORDS = /^(?=.{1,80}$)(?!.*[\w-]{33}|(?:\S+ +){8})[\p{L}\p{N}\p{M} _%?!'’,.，。？！+-]+$/u;
// Such as "dist.barrier()" or "NCCL_DEBUG=INFO". It is searched for, but kept out of the address.
const A_NAME = /^(?=.{1,40}$)\S+(?: \S+)?$/;

const byId = (id) => document.getElementById(id);
const query = byId("query");
const diagnosis = byId("box").dataset.engine && import("./diagnosis.js");

// `pasted` lasts until the box is emptied or typed over, and keeps its text out of the address.
const blank = () => ({ files: [], answers: {}, pasted: false, wanted: false, sample: false });
let job = blank();
let timer;
let clipboard = ""; // as it was pasted: the box turns a progress bar's carriage returns into lines

const isShort = () => !job.files.length && [FEW_WORDS, A_NAME].some((form) => form.test(query.value.trim()));
const isSearch = () => isShort() && !job.pasted;
const isEmpty = () => !query.value.trim() && !job.files.length;

function showFiles() {
  const chips = [...topLevel(job.files)].map(([name, files]) => {
    const onclick = () => {
      change({ files: job.files.filter((file) => !files.includes(file)) });
      query.focus();
    };
    const remove = element("button", { ariaLabel: `Remove ${name}`, onclick }, "×");
    return element("li", {}, element("span", {}, name), element("small", {}, size(bytesOf(files))), remove);
  });
  const more = chips.length > MOST_CHIPS ? [element("li", { className: "more" }, `and ${chips.length - MOST_CHIPS} more`)] : [];
  byId("attached").replaceChildren(...chips.slice(0, MOST_CHIPS), ...more);
}

/** What the history entry holds, so that Back returns to it. Browsers do not keep files there. */
const entry = () => ({ ...job, files: [], answers: job.files.length ? {} : job.answers, text: query.value });

/** A search goes in the fragment, which is never sent to the server. */
function remember() {
  const kept = location.hash.startsWith("#q=") ? "" : location.hash;
  const q = query.value.trim();
  const fragment = isSearch() && FEW_WORDS.test(q) ? `#${new URLSearchParams({ q })}` : kept;
  history.replaceState(entry(), "", location.pathname + fragment);
}

function recall() {
  const shared = new URLSearchParams(location.hash.slice(1)).get("q");
  const { text, ...kept } = history.state ?? { ...blank(), text: shared ?? query.value };
  job = kept;
  query.value = text;
  update();
}

/** Bring the page up to date with the box. Resolves to the pages that the search found. */
function update({ reveal = false } = {}) {
  clearTimeout(timer);
  remember();
  showFiles();
  const unedited = clipboard.replace(/\r\n?/g, "\n") === query.value;
  const text = query.value.trim() && (unedited ? clipboard : query.value);
  const diagnosed = Boolean(diagnosis) && !isEmpty() && (!isSearch() || job.wanted);
  byId("clear").hidden = isEmpty();
  if (diagnosis) {
    byId("diagnose").hidden = isEmpty() || diagnosed;
    byId("samples").hidden = !isEmpty() && !job.sample;
    const { files, answers } = job;
    diagnosis.then((view) => (diagnosed ? view.showDiagnosis({ text, files, answers }, { reveal }) : view.hideDiagnosis()));
  }
  // The words of a whole log find unrelated pages, and its report links to the right ones.
  const whole = diagnosed && (job.files.length || job.sample || text.trim().includes("\n"));
  return showResults(whole ? "" : text, { besideDiagnosis: diagnosed });
}

/** Answers belong to the job that they were given for. */
function change(changes) {
  job = { ...job, answers: {}, ...changes };
  update({ reveal: true });
}

/** An example's files and text must not mix with the user's own. */
function leaveSample() {
  if (!job.sample) return;
  job = blank();
  query.value = "";
}

function addFiles(files) {
  leaveSample();
  change({ files: joined(job.files, files) });
}

query.addEventListener("beforeinput", (event) => {
  const typedOver = query.selectionEnd - query.selectionStart === query.value.length;
  if (typedOver && !event.inputType.startsWith("history")) job = { ...job, pasted: false, wanted: false };
});
query.addEventListener("input", (event) => {
  const pasted = /^(?:insertFrom|history)/.test(event.inputType ?? "");
  if (job.sample) job = { ...blank(), pasted: job.pasted };
  job = { ...job, answers: {}, pasted: (job.pasted || pasted) && Boolean(query.value) };
  byId("results").ariaBusy = "true";
  clearTimeout(timer);
  const pause = isSearch() || isEmpty() ? SEARCH_PAUSE_MS : DIAGNOSIS_PAUSE_MS;
  timer = setTimeout(update, pasted ? 0 : pause, { reveal: pasted });
});
query.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text");
  clipboard = text.length > LONGEST_TEXT ? "" : text;
  leaveSample();
  if (text.length > LONGEST_TEXT) {
    event.preventDefault();
    if (diagnosis) return addFiles(picked([new File([text], "pasted.log")]));
    query.value = text.slice(-LONGEST_TEXT);
    change({ pasted: true });
  } else if (diagnosis && event.clipboardData.files.length && !text) {
    addFiles(picked(event.clipboardData.files));
  }
});
query.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !isShort()) return;
  event.preventDefault();
  const [first] = await update();
  if (first) location.assign(first.address);
});
byId("clear").addEventListener("click", () => {
  query.value = "";
  change(blank());
  query.focus();
});

if (diagnosis) {
  const failed = async (message) => (await diagnosis).showProblem(message);
  byId("diagnose").addEventListener("click", () => {
    change({ wanted: true });
    query.focus();
  });
  byId("report").addEventListener("click", ({ target }) => {
    const button = target.closest(".questions button");
    if (!button) return;
    const answers = { ...job.answers, [button.name]: button.value };
    if (job.answers[button.name] === button.value) delete answers[button.name];
    job = { ...job, answers };
    update();
  });
  byId("files").addEventListener("change", ({ target }) => {
    addFiles(picked(target.files));
    target.value = "";
  });
  byId("samples").addEventListener("click", async ({ target }) => {
    if (!target.dataset.sample) return;
    const sample = JSON.parse(target.dataset.sample);
    const files = await fetched(sample).catch((error) => void failed(`The example could not be loaded: ${error.message}`));
    if (!files) return;
    query.value = sample.text;
    change({ ...blank(), files, pasted: true, sample: true });
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("box").classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      dropped(event.dataTransfer).then(addFiles, (error) => failed(`That could not be read: ${error.message}`));
    });
  }
}

// A link within the page makes a history entry of its own, which must hold the job too.
addEventListener("hashchange", () => {
  const sameJob = !history.state && !location.hash.startsWith("#q=");
  if (sameJob) history.replaceState(entry(), "");
  else if (history.state?.text !== query.value) recall();
});
recall();
