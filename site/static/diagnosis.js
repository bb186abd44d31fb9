// Show a diagnosis: its progress, then the report or what went wrong.

import { Engine } from "./engine.js";
import { MOST_BYTES, MOST_FILES, bytesOf, size, topLevel } from "./files.js";
import { addCopyButtons, copyOnClick, element } from "./page.js";

const MOST_NAMED = 4;

const [working, activity, problem, section, report] = ["working", "activity", "problem", "diagnosis", "report"].map(
  (id) => document.getElementById(id),
);
const engine = new Engine(JSON.parse(document.getElementById("box").dataset.engine), showProgress);
let shown;

function showProgress(doing, share) {
  working.hidden = false;
  if (activity.textContent !== `${doing}…`) activity.textContent = `${doing}…`;
  activity.classList.remove("unseen");
  if (share) working.firstChild.value = share;
  else working.firstChild.removeAttribute("value");
}

function settle({ announcement = "", showReport = false } = {}) {
  working.hidden = problem.hidden = true;
  activity.textContent = announcement;
  activity.classList.add("unseen");
  section.hidden = !showReport;
  section.ariaBusy = null;
  if (!showReport) report.replaceChildren();
}

function commandFor(files) {
  const quoted = (name) => (/^[\w./+=,@-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`);
  const names = [...topLevel(files).keys()].map((name) => quoted(name.replace(/^-/, "./-")));
  return `triage ${names.length > MOST_NAMED ? "FOLDER" : names.join(" ") || "train.log"}`;
}

/** With `files`, it also gives the command that reads them. */
export function showProblem(message, files) {
  engine.cancel();
  settle();
  problem.firstElementChild.textContent = message;
  problem.querySelector(".instead").hidden = !files;
  problem.querySelector("code").textContent = files ? commandFor(files) : "";
  problem.hidden = false;
}

function overLimit(files) {
  if (files.length > MOST_FILES) return `This page reads up to ${MOST_FILES.toLocaleString("en")} files.`;
  if (bytesOf(files) <= MOST_BYTES) return "";
  const what = files.length > 1 ? "These files come to" : `${files[0].path} is`;
  return `${what} ${size(bytesOf(files))}, and this page reads up to ${size(MOST_BYTES)}.`;
}

function draw(body, job) {
  const pressed = document.activeElement.closest(".questions button");
  const top = pressed?.getBoundingClientRect().top;
  report.innerHTML = body; // from the templates, which escape all that the job wrote
  addCopyButtons(report);
  // Leaving the page would lose the files.
  for (const link of job.files.length ? report.querySelectorAll("a:not([href^='#'])") : []) link.target = "_blank";
  // The answer that was pressed keeps the focus, and its place under the pointer.
  const buttons = [...report.querySelectorAll(".questions button")];
  const same = buttons.find(({ name, value }) => name === pressed?.name && value === pressed.value);
  same?.focus({ preventScroll: true });
  if (same) scrollBy(0, same.getBoundingClientRect().top - top);
}

/** `job` has the `text`, the `files` and the `answers` to questions. `reveal` scrolls to it. */
export async function showDiagnosis(job, { reveal }) {
  if (overLimit(job.files)) return showProblem(overLimit(job.files), job.files);
  problem.hidden = true;
  section.ariaBusy = "true";
  showProgress("Diagnosing");
  try {
    const answer = await engine.diagnose(job);
    if (!answer) return;
    if (answer.error) return showProblem(answer.error);
    shown = answer;
    draw(answer.body, job);
    settle({ announcement: "The diagnosis is ready.", showReport: true });
    if (reveal) report.querySelector(".headline").scrollIntoView({ block: "nearest" });
  } catch (error) {
    showProblem(error.message, job.files);
  }
}

export function hideDiagnosis() {
  engine.cancel();
  settle();
}

document.getElementById("limit").textContent = size(MOST_BYTES);
copyOnClick(document.getElementById("copy-markdown"), () => shown.markdown);
document.getElementById("save-html").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([shown.html], { type: "text/html" }));
  element("a", { href, download: "triage-report.html" }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
});
