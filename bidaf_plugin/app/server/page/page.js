// Users' text enters the page only as text nodes, so markup in it stays text.

import { label, translatePage, warningText } from "./labels.js";

const EXAMPLES = {
  "A mill": [
    "What broke the wheel?",
    "The mill at Elwick was built by Ida Marsh in 1902, on the site of an older forge. It ground wheat for the whole valley until a flood broke its wheel in 1947. The town council bought it for 300 pounds, and reopened it as a museum in 1985.",
  ],
  "A manual": [
    "How long does charging take?",
    "Charge the lamp fully before you first use it. Charging takes about four hours, and the green light turns off when it is done. A full battery lasts twelve hours at the lowest setting. Do not leave the lamp in direct sunlight.",
  ],
  "A message": [
    "Where is the party?",
    "Good news 🎉🎉 we passed the audit! The party is on Friday at the Harbour Café, and it starts at seven. Omar will bring the cake 🎂.",
  ],
  中文: [
    "石桥是谁主持修建的？",
    "青川镇的石桥建于1906年，由当地商人林守义主持修建。桥长42米，共有三个桥洞。1954年的洪水冲毁了南侧桥墩，两年后才修复。如今石桥只供行人通行。",
  ],
};
const ATTENTION_TITLES = {
  context_to_query: "Context-to-query attention",
  self_attention: "The transformer's self-attention from the text to the question",
  left_to_right: "Attention while reading left to right",
};
const RUNNERS_UP = 4;
// The room that a request keeps for its question.
const QUESTION_BYTES = 10000;
// Of a long text, this many characters are shown on each side of the answer.
const SHOWN_AROUND = 3000;
// From this score on, an answer is more likely than all the others together.
const CONFIDENT_SCORE = 0.5;
// A runner-up outside the best answer's window gets a heat map of this many characters on each side.
const ATTENTION_AROUND = 150;

const byId = (id) => document.getElementById(id);
let health;
// Aborting a request also stops the server's work on it.
let asking = new AbortController();
let opening = null;
// The last text that came from an example or a file, which can be replaced without loss.
let loadedText = "";
// The chosen files, as `POST /answer` takes them.
let documents = [];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(message, kind = "") {
  Object.assign(byId("status"), { textContent: message, className: kind });
}

// Empty if the server did not answer. The page works without it, and asks again next time.
async function getHealth() {
  if (health) return health;
  health = await fetch("health")
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  if (health?.has_index) setScope(byId("passage").value || documents.length ? undefined : "index");
  return health ?? {};
}

// Shows what can be answered from, if there is a choice, and selects "text", "files" or "index".
function setScope(name) {
  byId("from-files").parentElement.hidden = !documents.length;
  byId("from-index").parentElement.hidden = !health?.has_index;
  byId("scope").hidden = !documents.length && !health?.has_index;
  byId("file-names").textContent = documents.map((each) => each.name).join(", ");
  if (name) byId(`from-${name}`).checked = true;
  byId("passage").required = byId("from-text").checked && !opening;
}

// The reply, or nothing if it was aborted or failed. A failure is shown.
async function post(route, body, signal) {
  const limit = (await getHealth()).limits?.body_bytes ?? Infinity;
  let reply = { error: label("That is over the limit of {} bytes.", limit.toLocaleString("en")) };
  if (new Blob([body]).size <= limit) {
    reply = await fetch(route, { method: "POST", body, signal })
      .then((response) => {
        const failure = { error: label("The server replied with status {}.", response.status) };
        return response.json().then((content) => (response.ok || content.error ? content : failure), () => failure);
      })
      .catch(() => ({ error: label("The server cannot be reached.") }));
  }
  if (signal.aborted) return undefined;
  if (!reply.error) return reply;
  say(reply.error, "error");
  reveal();
  return undefined;
}

function clearResult() {
  asking.abort();
  byId("result").hidden = byId("heat").hidden = byId("warning").hidden = true;
  byId("marked").replaceChildren();
  byId("map").replaceChildren();
  byId("place").textContent = "";
  say("");
}

// On a phone the result is below the form.
function reveal() {
  const { top, height } = byId("output").getBoundingClientRect();
  if (top < 0 || top + Math.min(height, innerHeight / 2) > innerHeight) byId("output").scrollIntoView();
}

async function ask() {
  if (opening) {
    opening.thenAsk = true;
    return;
  }
  clearResult();
  const { signal } = (asking = new AbortController());
  const question = byId("question").value;
  const passage = byId("from-text").checked ? byId("passage").value : undefined;
  const withAttention = byId("attention").checked;
  say(label("Reading…"));
  const source = byId("from-files").checked ? { documents } : { passage, attention: passage && withAttention };
  const settings = { top_k: 1 + RUNNERS_UP, use_model_threshold: true };
  const reply = await post("answer", JSON.stringify({ question, ...settings, ...source }), signal);
  if (!reply) return;

  const isFound = Boolean(reply.answer);
  if (!isFound) say(label("No good answer was found."));
  else if (reply.evidence) say(label("Evidence: {}", reply.answer));
  else if (reply.score < CONFIDENT_SCORE) say(label("Uncertain guess: {}", reply.answer));
  else say(label("Answer: {}", reply.answer));
  // Those about the files were shown when they were opened.
  const warnings = (reply.warnings ?? []).filter((each) => !byId("source").textContent.includes(each));
  const textContent = warnings.map(warningText).join(" ");
  Object.assign(byId("warning"), { textContent, hidden: !textContent });
  // The server counts code points, and a JavaScript string counts an emoji as two.
  const characters = Array.from(passage ?? "");
  const choose = (answer) => {
    const shown = answer.file ? cite(answer) : [answer, characters];
    mark(...shown);
    if (withAttention) attendTo(...shown, reply.attention, question);
  };
  showAnswers(reply.answers.filter((each) => each.answer), isFound, choose);
  if (!isFound && reply.attention) showAttention(reply.attention, {});
  reveal();
}

// If none is good enough, none is chosen, and they are folded away unless the best is plausible.
function showAnswers(answers, isFound, choose) {
  const buttons = answers.map((answer) => {
    const onclick = () => {
      for (const each of buttons) each.setAttribute("aria-pressed", each === button);
      choose(answer);
    };
    const button = element(
      "button",
      { type: "button", onclick },
      element("span", { className: "text" }, answer.answer),
      element("meter", { value: answer.score, ariaHidden: "true" }),
      element("span", { className: "score" }, answer.score.toFixed(2)),
    );
    button.setAttribute("aria-pressed", false);
    return button;
  });
  const list = element("ol", { id: "answers" }, ...buttons.map((button) => element("li", {}, button)));
  // Away from Wikipedia a model often doubts that there is an answer, and yet guesses it.
  const open = answers[0]?.score >= health?.good_score;
  const folded = () => element("details", { open }, element("summary", {}, label("Show the unlikely guesses")), list);
  byId("ranking").replaceChildren(...(isFound ? [element("h2", {}, label("Answers")), list] : [folded()]));
  byId("result").hidden = !answers.length;
  if (isFound) buttons[0].click();
}

// Names the answer's place, and returns its span in its sentence, with that sentence's characters.
function cite({ answer, sentence, file, heading, stale, ...place }) {
  const units = ["sheet", "row", "slide", "cell", "line", "page"].map((unit) => place[unit] && label(`${unit} {}`, place[unit]));
  const parts = [file, ...units, heading && heading !== place.sheet && label("under “{}”", heading)];
  const note = { changed: "The file has changed since it was indexed.", missing: "The file no longer exists." }[stale];
  byId("place").textContent = `${parts.filter(Boolean).join(", ")}.${note ? ` ${label(note)}` : ""}`;
  const text = answer.split(/\s+/).join(" ");
  const start = Array.from(sentence.slice(0, Math.max(0, sentence.indexOf(text)))).length;
  return [{ start, end: start + Array.from(text).length }, Array.from(sentence)];
}

function mark({ start, end }, characters) {
  const box = byId("marked");
  box.replaceChildren();
  if (start === null) return; // The answer is a label or an option, not a part of the text.
  const [from, to] = [Math.max(0, start - SHOWN_AROUND), end + SHOWN_AROUND];
  const text = (first, stop) => characters.slice(first, stop).join("");
  const marked = element("mark", {}, text(start, end));
  box.replaceChildren(from ? "… " : "", text(from, start), marked, text(end, to), to < characters.length ? " …" : "");
  box.scrollTop = marked.offsetTop - box.clientHeight / 2;
}

// The reply has the attention of at most one window, so an answer elsewhere needs another request.
async function attendTo(answer, characters, attention, question) {
  asking.abort();
  const offsets = attention?.offsets;
  if (offsets && (answer.start === null || (offsets[0][0] <= answer.start && answer.end <= offsets.at(-1)[1]))) {
    showAttention(attention, answer);
    return;
  }
  const { signal } = (asking = new AbortController());
  byId("heat").hidden = true;
  const from = Math.max(0, answer.start - ATTENTION_AROUND);
  const passage = characters.slice(from, answer.end + ATTENTION_AROUND).join("");
  const reply = await post("answer", JSON.stringify({ question, passage, attention: true }), signal);
  if (reply) showAttention(reply.attention, { start: answer.start - from, end: answer.end - from }, true);
}

function showAttention({ model, question_words, passage_words, offsets, weights }, { start = null, end }, isExcerpt = false) {
  const isMatrix = ([name, values]) => name !== "similarity" && Array.isArray(values[0]);
  const [kind, matrix] = Object.entries(weights).find(isMatrix) ?? [];
  if (!matrix) return;
  byId("heat-title").textContent = label(ATTENTION_TITLES[kind] ?? "Attention");
  byId("model").textContent = label("Model: {}", model);
  const rows = question_words.map((word, j) => {
    const cells = passage_words.map((other, t) => {
      const cell = element("td", { title: `${other} → ${word}: ${matrix[t][j].toFixed(2)}` });
      cell.style.background = `rgb(27 95 193 / ${matrix[t][j]})`;
      return cell;
    });
    return element("tr", {}, element("th", { scope: "row" }, word), ...cells);
  });
  const inAnswer = (t) => start !== null && offsets[t][0] >= start && offsets[t][1] <= end;
  const labels = passage_words.map((word, t) => element("th", { scope: "col" }, element(inAnswer(t) ? "mark" : "span", {}, word)));
  const map = byId("map");
  map.replaceChildren(element("table", {}, ...rows, element("tr", {}, element("th", { scope: "row" }), ...labels)));
  byId("excerpt").hidden = !isExcerpt;
  byId("heat").hidden = false;
  map.scrollLeft = (map.querySelector("mark")?.parentElement.offsetLeft ?? 0) - map.clientWidth / 2;
}

function setText(text) {
  byId("passage").value = text;
  loadedText = byId("passage").value; // The text area changes line ends.
}

// While files open, their text counts as given, and nothing can be typed for it to replace.
function setOpening(state) {
  opening?.controller.abort();
  opening = state;
  byId("passage").readOnly = Boolean(state);
  setScope();
}

function base64(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result?.slice(reader.result.lastIndexOf(",") + 1) ?? "");
    reader.readAsDataURL(file);
  });
}

// Each file's text and warnings, or nothing if one of them cannot be read.
async function readFiles(files, signal) {
  const replies = [];
  for (const file of files) {
    say(label("Opening {}…", file.name));
    const reply = await post(`text?${new URLSearchParams({ name: file.name })}`, file, signal);
    if (!reply) return undefined;
    if (!reply.text.trim()) {
      say([label("{} has no text.", file.name), ...reply.warnings].join(" "), "error");
      return undefined;
    }
    replies.push(reply);
  }
  return replies;
}

async function openFiles() {
  const files = [...byId("file").files];
  if (!files.length) return;
  byId("file").value = ""; // Otherwise, choosing the same file again is not a change.
  const state = { controller: new AbortController(), thenAsk: false };
  setOpening(state);
  clearResult();
  const replies = await readFiles(files, state.controller.signal);
  const chosen = replies && (await Promise.all(files.map(async (file) => ({ name: file.name, content: await base64(file) }))));
  if (opening !== state) return;
  setOpening(null);
  if (!replies) return;
  const names = files.map((file) => file.name).join(", ");
  // One file that is too large to send with each question can still be asked as text, without its pages.
  const isTooLarge = files.length === 1 && chosen[0].content.length + QUESTION_BYTES > (health?.limits.body_bytes ?? Infinity);
  documents = isTooLarge ? [] : chosen;
  if (files.length === 1) setText(replies[0].text);
  setScope(isTooLarge ? "text" : "files");
  const origin = files.length === 1 ? [label("The text is from {}.", names)] : [];
  byId("source").textContent = [...origin, ...replies.flatMap((reply) => reply.warnings)].join(" ");
  say(label("Opened {}.", names));
  if (state.thenAsk) ask();
  else byId("question").focus();
}

translatePage();
for (const [name, [question, passage]] of Object.entries(EXAMPLES)) {
  const fill = () => {
    const current = byId("passage").value;
    if (current.trim() && current !== loadedText && !confirm(label("Replace your text with the example?"))) return;
    setOpening(null);
    setText(passage);
    setScope("text");
    byId("question").value = question;
    byId("source").textContent = "";
    ask();
  };
  byId("examples").append(element("button", { type: "button", onclick: fill }, label(name)));
}
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
byId("passage").addEventListener("input", () => {
  clearResult();
  setScope("text");
  byId("source").textContent = "";
});
byId("scope").addEventListener("change", () => {
  clearResult();
  setScope();
});
byId("attention").addEventListener("change", () => byId("result").hidden || ask());
byId("file").addEventListener("change", openFiles);
getHealth();
