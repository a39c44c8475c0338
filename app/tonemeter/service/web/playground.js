// The page's frame: its two jobs, the list of models and the key.

import { fileJob } from "./file.js";
import { $, call, showError, useKey } from "./parts.js";
import { textJob } from "./text.js";

const REFRESH_MS = 3000;
let models = [];

// Returns whether the chosen model is now another.
async function listModels() {
  const listing = await (await call("models", { signal: AbortSignal.timeout(5 * REFRESH_MS) })).json();
  const chosen = $("model").value;
  const names = (models = listing.models).map(({ name }) => name);
  if (`${names}` === `${[...$("model").options].map(({ value }) => value)}`) return false;
  $("model").replaceChildren(...names.map((name) => new Option(name, name)));
  $("model").value = names.includes(chosen) ? chosen : listing.default;
  return $("model").value !== chosen;
}

async function chosenModel() {
  if (!models.length) await listModels();
  return models.find(({ name }) => name === $("model").value);
}

const jobs = { text: textJob(chosenModel), file: fileJob(chosenModel) };
let shown = "text";

function showJob(job) {
  shown = job;
  for (const name in jobs) {
    $(`${name}-tab`).ariaPressed = name === job;
    $(`${name}-job`).hidden = name !== job;
  }
  showError();
}

$("text-tab").addEventListener("click", () => (showJob("text"), jobs.text.refresh()));
$("file-tab").addEventListener("click", () => showJob("file"));
$("model").addEventListener("change", () => jobs[shown].refresh());
$("key").addEventListener("input", () => showError());
$("key-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    useKey($("key").value);
    await listModels();
    $("key-form").hidden = true;
    jobs[shown].refresh();
  } catch (error) {
    showError(error);
  }
});

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  showJob("file");
  $("drop").classList.add("over");
});
addEventListener("dragleave", () => $("drop").classList.remove("over"));
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  showJob("file");
  $("drop").classList.remove("over");
  jobs.file.open(event.dataTransfer.files[0]);
});

setInterval(async () => {
  if (document.hidden || !$("key-form").hidden) return;
  const isAnother = await listModels().catch(() => false); // a job says so when the service is down
  if (isAnother && shown === "text") jobs.text.refresh();
}, REFRESH_MS);
jobs.text.refresh();
