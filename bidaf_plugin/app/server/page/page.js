// The form: what is asked, and of which text, files or served documents.

import { byId, element, say } from "./dom.js";
import { fileMessage, label, translatePage } from "./labels.js";
import { chosenAnswer, clearResult, newRequest, showResult } from "./result.js";
import { authorised, getHealth, post } from "./server.js";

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
const RUNNERS_UP = 4;
// The room that a request keeps for its question.
const QUESTION_BYTES = 10000;

let hasIndex = false;
let opening = null;
// The last text that came from an example or a file, which can be replaced without loss.
let loadedText = "";
// The chosen files, as `POST /answer` takes them, and what was said of them as they were opened.
let documents = [];
let filesNote = "";
// One file that is too large to send with each question is asked as its text, and cited by its `places`.
let largeFile = null;
let isFileInBox = false;

// Shows what can be answered from, if there is a choice, and selects "text", "files" or "index".
function setScope(name) {
  const names = (largeFile ? [largeFile] : documents).map((each) => each.name).join(", ");
  byId("from-files").parentElement.hidden = !names;
  byId("from-index").parentElement.hidden = !hasIndex;
  byId("scope").hidden = !names && !hasIndex;
  byId("file-names").textContent = names;
  if (name) byId(`from-${name}`).checked = true;
  const [fromText, fromFiles] = [byId("from-text").checked, byId("from-files").checked];
  byId("passage").required = fromText && !opening;
  byId("passage").classList.toggle("unused", !fromText && !(fromFiles && isFileInBox));
  byId("filter").hidden = !byId("from-index").checked || byId("within").length < 2;
  const edited = label("Answers now come from the text in the box, without page or line numbers. To get them back, choose {} below.", names);
  byId("source").textContent = fromFiles ? filesNote : fromText && isFileInBox ? edited : "";
}

async function listFolders() {
  const folders = await fetch("folders", { headers: authorised() })
    .then((response) => (response.ok ? response.json() : []))
    .catch(() => []);
  if (byId("within").length < 2) byId("within").append(...folders.map((each) => element("option", { value: each }, each)));
  setScope();
}

// `position` is the answer to show, in place of the best.
async function ask(position = -1) {
  if (opening) {
    opening.thenAsk = true;
    return;
  }
  clearResult();
  const signal = newRequest();
  say(label("Reading…"));
  const file = byId("from-files").checked ? largeFile : null;
  const passage = byId("from-text").checked ? byId("passage").value : file?.text;
  let source = { passage, attention: byId("attention").checked };
  if (passage === undefined) source = byId("from-files").checked ? { documents } : { within: byId("within").value || undefined };
  const asked = { question: byId("question").value, top_k: 1 + RUNNERS_UP, use_model_threshold: true, ...source };
  const reply = await post("answer", JSON.stringify(asked), signal);
  if (reply) showResult(asked, reply, file, position);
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
  const limit = (await getHealth()).limits?.body_bytes ?? Infinity;
  // Base64 makes a file a third larger.
  const size = files.length > 1 ? QUESTION_BYTES + (4 / 3) * files.reduce((sum, file) => sum + file.size, 0) : files[0].size;
  if (size > limit) {
    const names = files.map((file) => file.name).join(", ");
    const most = Math.floor(files.length > 1 ? (3 / 4) * (limit - QUESTION_BYTES) : limit).toLocaleString("en");
    say(`${label("Too large to open: {}.", names)} ${label("The limit is {} bytes in all. Choose less, or serve the files from an index.", most)}`, "error");
    return undefined;
  }
  const replies = [];
  for (const file of files) {
    say(label("Opening {}…", file.name));
    const reply = await post(`text?${new URLSearchParams({ name: file.name, places: true })}`, file, signal);
    if (!reply) return undefined;
    reply.warnings = reply.warnings.map((each) => fileMessage(each, file.name));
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
  const limit = (await getHealth()).limits?.body_bytes ?? Infinity;
  largeFile = files.length === 1 && chosen[0].content.length + QUESTION_BYTES > limit ? { name: names, ...replies[0] } : null;
  documents = largeFile ? [] : chosen;
  // The user's own text stays in the box. An earlier file's goes, since no answer comes from it any more.
  const isFree = !byId("passage").value.trim() || byId("passage").value === loadedText;
  isFileInBox = isFree && files.length === 1;
  if (isFree) setText(isFileInBox ? replies[0].text : "");
  const origin = label(isFileInBox ? "The text is from {}." : "Answers come from {}, and not from the box above.", names);
  filesNote = [origin, ...replies.flatMap((reply) => reply.warnings)].join(" ");
  setScope("files");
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
    isFileInBox = false;
    setScope("text");
    byId("question").value = question;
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
});
byId("scope").addEventListener("change", () => {
  clearResult();
  setScope();
});
byId("within").addEventListener("change", () => byId("result").hidden || ask());
byId("token").addEventListener("change", () => hasIndex && listFolders());
byId("attention").addEventListener("change", () => byId("result").hidden || ask(chosenAnswer()));
byId("file").addEventListener("change", openFiles);
addEventListener("health", ({ detail }) => {
  hasIndex = detail.has_index;
  byId("sign-in").hidden = !detail.needs_token;
  setScope(hasIndex && !byId("passage").value && !documents.length ? "index" : undefined);
  if (hasIndex && !detail.needs_token) listFolders();
});
getHealth();
