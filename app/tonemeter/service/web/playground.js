const $ = (id) => document.getElementById(id);
const TYPING_PAUSE_MS = 200;
const percent = (share) => `${Math.round(share * 100)}%`;
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;

// Children are appended as nodes or as text, never parsed as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

async function call(path, body) {
  const key = $("key").value.trim();
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: key ? { Authorization: `Bearer ${key}` } : {},
    body: body && JSON.stringify(body),
  });
  if (response.status === 401) {
    $("key-field").hidden = false;
    throw new Error(key ? "That API key was refused." : "This service needs an API key.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

async function listModels() {
  const { models, default: chosen } = await call("models");
  $("model").replaceChildren(...models.map(({ name }) => new Option(name, name, false, name === chosen)));
}

function showWords(text, words) {
  const characters = [...text]; // offsets count code points, not UTF-16 units
  const heaviest = words.reduce((most, { weight }) => Math.max(most, Math.abs(weight)), 1e-6);
  const line = new DocumentFragment();
  let at = 0;
  for (const word of words.filter(({ weight }) => Math.abs(weight) > heaviest / 10)) {
    const mark = element("mark", word.weight > 0 ? "positive" : "negative", word.text);
    mark.title = signed(word.weight);
    mark.style.setProperty("--strength", percent((0.45 * Math.abs(word.weight)) / heaviest));
    line.append(characters.slice(at, word.start).join(""), mark);
    at = word.end;
  }
  $("words").replaceChildren(line, characters.slice(at).join(""));
}

function bar(probabilities) {
  const shares = Object.entries(probabilities);
  const parts = shares.map(([label, share]) => {
    const part = element("span", label, share > 0.12 ? percent(share) : "");
    part.style.width = `${share * 100}%`;
    return part;
  });
  const title = shares.map(([label, share]) => `${label} ${percent(share)}`).join(", ");
  return Object.assign(element("div", "bar", ...parts), { role: "img", ariaLabel: title, title });
}

function curlLine(request) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const key = $("key").value ? ' -H "Authorization: Bearer $TONEMETER_API_KEY"' : "";
  return `curl ${quoted(new URL("predict", location).href)}${key} -d ${quoted(JSON.stringify(request))}`;
}

function show(request, answer) {
  const remarks = [`score ${signed(answer.score)}`, `${percent(answer.confidence)} sure`];
  if (answer.mixed) remarks.push("mixed");
  if (answer.warnings.includes("few_known_words")) remarks.push("few known words");
  Object.assign($("sentiment"), { className: answer.sentiment, textContent: answer.sentiment });
  $("figures").textContent = remarks.join(" · ");
  showWords(request.text, answer.words);
  $("sentences").replaceChildren();
  for (const { sentiment, score, text } of answer.sentences) {
    $("sentences").append(element("li", sentiment, text, " ", element("small", "", `${sentiment} ${signed(score)}`)));
  }
  $("legend").replaceChildren(...Object.keys(answer.probabilities).map((label) => element("span", label, label)));
  const members = [[answer.model, answer.probabilities], ...Object.entries(answer.per_model)];
  $("members").replaceChildren(...members.flatMap(([name, shares]) => [element("span", "", name), bar(shares)]));
  $("curl").textContent = curlLine(request);
  $("copy").textContent = "Copy";
}

let latest = 0;
async function score() {
  const turn = ++latest;
  let request, answer, fault;
  try {
    if (!$("model").value) await listModels();
    request = { text: $("text").value, model: $("model").value, explain: true, sentences: true };
    if (request.text.trim()) answer = await call("predict", request);
  } catch (error) {
    fault = error.message;
  }
  if (turn !== latest) return; // a slow answer must not replace a newer one
  $("error").textContent = fault ?? "";
  $("result").hidden = !answer;
  if (answer) show(request, answer);
}

let timer;
$("form").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(score, TYPING_PAUSE_MS);
});
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  score();
});
$("copy").addEventListener("click", async () => {
  getSelection().selectAllChildren($("curl"));
  if (!navigator.clipboard) return; // plain HTTP has none, so the line is left selected
  await navigator.clipboard.writeText($("curl").textContent);
  $("copy").textContent = "Copied";
});
score();
