// Scoring one text as it is typed.

import { $, call, count, element, hasKey, newestOnly, showError, signed } from "./parts.js";

const TYPING_PAUSE_MS = 200;
const PATIENCE_MS = 15_000;
const LONGEST_DETAILED = 5000; // characters; the page would be slow to draw more, and hard to read
const WEIGHTS_LISTED = 8;

const percent = (share) => (share < 0.01 ? "<1%" : share > 0.99 ? ">99%" : `${Math.round(share * 100)}%`);
const side = (number) => (number > 0 ? "positive" : "negative");
const rated = (tag, { text, sentiment, score }) =>
  element(tag, sentiment, text, " ", element("small", "", `${sentiment} ${signed(score)}`));

function showWords(text, words) {
  const characters = [...text]; // offsets count code points, not UTF-16 units
  const strongest = Math.max(1e-6, ...words.map(({ effect }) => Math.abs(effect)));
  const telling = words.filter(({ effect }) => Math.abs(effect) > Math.max(0.01, strongest / 8));
  const parts = [];
  let at = 0;
  for (const word of telling) {
    const mark = element("mark", side(word.effect), word.text);
    mark.style.setProperty("--strength", `${(45 * Math.abs(word.effect)) / strongest}%`);
    parts.push(characters.slice(at, word.start).join(""), mark);
    at = word.end;
  }
  $("words").replaceChildren(...parts, characters.slice(at).join(""));
  const listed = telling.toSorted((a, b) => Math.abs(b.effect) - Math.abs(a.effect)).slice(0, WEIGHTS_LISTED);
  const chip = ({ text, effect }) => element("span", side(effect), text, " ", element("small", "", signed(effect)));
  $("weights").replaceChildren(...listed.map(chip));
}

function member([name, probabilities]) {
  const shares = Object.entries(probabilities);
  const figures = shares.map(([label, share]) => Object.assign(element("small", label, percent(share)), { ariaLabel: `${label} ${percent(share)}` }));
  const parts = shares.map(([label, share]) => {
    const part = element("span", label);
    part.style.width = `${share * 100}%`;
    return part;
  });
  return element("div", "member", element("p", "", element("span", "", name), ...figures), element("div", "bar", ...parts));
}

function curlLine(request) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const key = hasKey() ? ' -H "Authorization: Bearer $TONEMETER_API_KEY"' : "";
  const body = request.explain ? quoted(JSON.stringify(request)) : "@request.json";
  return `curl ${quoted(new URL("predict", location).href)}${key} -d ${body}`;
}

function remarksOn({ sentiment, score, confidence, mixed, warnings, words }) {
  if (warnings.includes("other_language")) return ["This model reads only English."];
  if (sentiment === "unknown") return ["This model knows none of these words."];
  return [
    `score ${signed(score)}`,
    `${percent(confidence)} sure`,
    mixed && "mixed",
    warnings.includes("few_known_words") && "few known words",
    !words && `words and sentences are shown for up to ${count(LONGEST_DETAILED)} characters`,
  ];
}

function show(request, answer) {
  const isRead = answer.sentiment !== "unknown";
  Object.assign($("sentiment"), { className: answer.sentiment, textContent: answer.sentiment });
  $("figures").textContent = remarksOn(answer).filter(Boolean).join(" · ");
  $("details").hidden = !(isRead && answer.words);
  if (answer.words) showWords(request.text, answer.words);
  $("sentences").replaceChildren(...(answer.sentences ?? []).map((sentence) => rated("li", sentence)));
  $("aspects-part").hidden = !answer.aspects?.length;
  $("aspects").replaceChildren(...(answer.aspects ?? []).map((aspect) => rated("span", aspect)));
  $("members").parentElement.hidden = !isRead;
  $("legend").replaceChildren(...Object.keys(answer.probabilities).map((label) => element("span", label, label)));
  const members = [[`Combined answer of ${answer.model}`, answer.probabilities], ...Object.entries(answer.per_model)];
  $("members").replaceChildren(...members.map(member));
  $("curl").textContent = curlLine(request);
  $("copy").textContent = "Copy";
}

export function textJob(chosenModel) {
  const supersede = newestOnly();
  let timer;

  async function refresh() {
    const [newest, text] = [supersede(), $("text").value];
    const waiting = setTimeout(() => ($("result").hidden = true), 1000);
    let answer;
    clearTimeout(timer);
    $("result").classList.add("stale");
    $("status").textContent = text.trim() ? "Scoring…" : "Type or paste a text to score it.";
    try {
      const model = await chosenModel();
      const details = text.length > LONGEST_DETAILED ? {} : { explain: true, sentences: true, aspects: model.aspects };
      const request = { text, model: model.name, ...details };
      const signal = AbortSignal.any([newest, AbortSignal.timeout(PATIENCE_MS)]);
      if (text.trim()) show(request, (answer = await (await call("predict", { body: JSON.stringify(request), signal })).json()));
      showError();
    } catch (error) {
      showError(error);
    }
    clearTimeout(waiting);
    if (newest.aborted) return;
    if (text.trim()) $("status").textContent = "";
    Object.assign($("result"), { hidden: !answer, className: "" });
  }

  // A browser's own insertion takes minutes for a text of many lines.
  $("text").addEventListener("beforeinput", (event) => {
    const { target, data } = event;
    if (!(data?.length > LONGEST_DETAILED)) return;
    event.preventDefault();
    target.setRangeText(data, target.selectionStart, target.selectionEnd, "end");
    target.dispatchEvent(new Event("input"));
  });
  $("text").addEventListener("input", () => {
    supersede();
    clearTimeout(timer);
    $("result").classList.add("stale");
    timer = setTimeout(refresh, TYPING_PAUSE_MS);
  });
  $("form").addEventListener("submit", (event) => (event.preventDefault(), refresh()));
  $("copy").addEventListener("click", async () => {
    getSelection().selectAllChildren($("curl"));
    if (!navigator.clipboard) return; // plain HTTP has none, so the line is left selected
    await navigator.clipboard.writeText($("curl").textContent);
    $("copy").textContent = "Copied";
  });
  return { refresh };
}
