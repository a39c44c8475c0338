// Summarizing a file. The service keeps nothing, so each step sends the file again.

import { $, call, count, element, newestOnly, showError, UNREACHABLE } from "./parts.js";

const LARGEST_BYTES = 50 * 2 ** 20;

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

function save(blob, name) {
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function showProgress(words, share) {
  $("progress-text").textContent = words;
  share ? ($("progress").value = share) : $("progress").removeAttribute("value");
}

function showRows({ name, mentions }, rows) {
  const item = ({ line, sentiment, before, aspect, after }) =>
    element("li", sentiment, before, element("mark", "", aspect), after, " ", element("small", "", `${sentiment} · line ${count(line)}`));
  $("rows-title").textContent = name;
  $("rows-count").textContent =
    rows.length < mentions
      ? `The first ${count(rows.length)} of ${count(mentions)} rows. The scored file has them all.`
      : `${count(mentions)} ${mentions === 1 ? "row" : "rows"}, the negative ones first.`;
  $("mentions").replaceChildren(...rows.map(item));
  $("rows").showModal();
}

function showSummary({ summary, html, mentions }) {
  $("summary").innerHTML = html; // the service has escaped every text in it
  for (const name of $("summary").querySelectorAll("[data-aspect]")) {
    const aspect = summary.aspects.find((found) => found.name === name.dataset.aspect);
    name.replaceChildren(element("button", "", aspect.name));
    name.parentElement.addEventListener("click", () => showRows(aspect, mentions[aspect.name]));
  }
  $("summary-part").hidden = false;
}

export function fileJob(chosenModel) {
  const supersede = newestOnly();
  let file, sheet, columns, summarized;
  const stem = () => file.name.replace(/\.[^.]*$/, "");

  // Sends the file, with a progress bar until `use` is done with the response.
  async function send(task, query, words, use) {
    const signal = supersede();
    showError();
    showProgress(words);
    $("working").hidden = false;
    try {
      const given = Object.entries({ name: file.name, sheet, ...query }).filter(([, value]) => value);
      await use(await call(`files/${task}?${new URLSearchParams(given)}`, { body: file, signal }));
    } catch (error) {
      showError(error instanceof TypeError ? new Error(UNREACHABLE) : error);
    }
    if (!signal.aborted) $("working").hidden = true;
  }

  function showPreview() {
    $("preview").replaceChildren(...(columns[$("text-column").value] ?? []).map((cell) => element("li", "", cell)));
  }

  function open(chosen, chosenSheet) {
    if (!chosen) return;
    [file, sheet, columns] = [chosen, chosenSheet, undefined];
    $("file-name").textContent = file.name;
    $("drop").classList.add("chosen");
    $("columns").hidden = $("summary-part").hidden = true;
    if (file.size > LARGEST_BYTES) {
      $("cancel").click();
      return showError(new Error("That file is over 50 MB. For a larger one, run: tonemeter summarize FILE"));
    }
    send("inspect", {}, "Reading the file…", async (response) => {
      const found = await response.json();
      const options = () => Object.keys((columns = found.columns)).map((name) => new Option(name, name));
      $("text-column").replaceChildren(new Option("Choose a column", ""), ...options());
      $("by").replaceChildren(new Option("Nothing", ""), ...options());
      $("sheet").replaceChildren(...found.sheets.map((name) => new Option(name, name, false, name === found.sheet)));
      $("sheet-part").hidden = found.sheets.length < 2;
      if (found.sheets.length > 1) sheet = found.sheet;
      $("text-column").value = found.text_column ?? "";
      $("columns").hidden = false;
      showPreview();
    });
  }

  async function summarize() {
    const query = { text_column: $("text-column").value, model: (await chosenModel()).name };
    $("summary-part").hidden = true;
    await send("summarize", { ...query, by: $("by").value }, "Reading the file…", async (response) => {
      for await (const { rows, of, result, error } of jsonLines(response)) {
        if (error) throw new Error(error);
        if (result) return showSummary((summarized = { ...result, query }));
        showProgress(`${count(rows)} rows scored${of ? ` of ${count(of)}` : ""}…`, of && rows / of);
      }
      throw new Error(UNREACHABLE);
    });
  }

  $("file").addEventListener("change", () => (open($("file").files[0]), ($("file").value = "")));
  $("sheet").addEventListener("change", () => open(file, $("sheet").value));
  $("text-column").addEventListener("change", showPreview);
  $("columns").addEventListener("submit", (event) => (event.preventDefault(), summarize().catch(showError)));
  $("cancel").addEventListener("click", () => (supersede(), ($("working").hidden = true)));
  $("download").addEventListener("click", () => {
    const output = $("format").value;
    send("score", { ...summarized.query, output }, "Writing the scored file…", async (response) =>
      save(await response.blob(), `${stem()}-scored.${output}`),
    );
  });
  $("save-report").addEventListener("click", () => save(new Blob([summarized.report], { type: "text/html" }), `${stem()}-summary.html`));
  return { open, refresh: () => (!columns ? open(file) : $("summary-part").hidden || summarize().catch(showError)) };
}
