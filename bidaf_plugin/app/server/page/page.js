// Users' text enters the page only as text nodes, so markup in it stays text.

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
};
const RUNNERS_UP = 4;
// Of a long text, this many characters are shown on each side of the answer.
const SHOWN_AROUND = 3000;

const byId = (id) => document.getElementById(id);
const health = fetch("health").then((response) => response.json());
let latestRequest = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(message, isError = false) {
  Object.assign(byId("status"), { textContent: message, className: isError ? "error" : "" });
}

// The reply, or nothing if it failed or a later request has taken its place.
async function post(route, body, doing) {
  const request = ++latestRequest;
  say(doing);
  let reply;
  try {
    const limit = (await health).limits.body_bytes;
    const tooLarge = { error: `That is over the limit of ${limit.toLocaleString("en")} bytes.` };
    reply = new Blob([body]).size > limit ? tooLarge : await (await fetch(route, { method: "POST", body })).json();
  } catch {
    reply = { error: "The server cannot be reached." };
  }
  if (request !== latestRequest) return undefined;
  byId("result").hidden = byId("heat").hidden = true;
  if (!reply.error) return reply;
  say(reply.error, true);
  return undefined;
}

async function ask() {
  const passage = byId("passage").value;
  const question = { question: byId("question").value, passage, top_k: 1 + RUNNERS_UP, attention: byId("attention").checked };
  const reply = await post("answer", JSON.stringify(question), "Reading…");
  if (!reply) return;
  const isGood = reply.answer && reply.score >= (await health).good_score;
  say(isGood ? `Answer: ${reply.answer}` : "No good answer was found. These are the best guesses.");
  // The server counts code points, and a JavaScript string counts an emoji as two.
  showAnswers(reply.answers.filter((each) => each.answer), Array.from(passage));
  if (reply.attention) showAttention(reply.attention, reply);
}

function showAnswers(answers, characters) {
  const buttons = answers.map((answer) => {
    const choose = () => {
      for (const each of buttons) each.setAttribute("aria-pressed", each === button);
      mark(answer, characters);
    };
    const button = element(
      "button",
      { type: "button", onclick: choose },
      element("span", { className: "text" }, answer.answer),
      element("meter", { value: answer.score, ariaHidden: "true" }),
      element("span", { className: "score" }, answer.score.toFixed(2)),
    );
    return button;
  });
  byId("answers").replaceChildren(...buttons.map((button) => element("li", {}, button)));
  byId("result").hidden = false;
  buttons[0]?.click();
}

function mark({ start, end }, characters) {
  const [from, to] = [Math.max(0, start - SHOWN_AROUND), end + SHOWN_AROUND];
  const text = (first, stop) => characters.slice(first ?? 0, stop ?? 0).join("");
  const marked = element("mark", {}, text(start, end));
  const box = byId("marked");
  box.replaceChildren(from ? "… " : "", text(from, start), marked, text(end, to), to < characters.length ? " …" : "");
  box.scrollTop = marked.offsetTop - box.clientHeight / 2;
}

function showAttention({ question_words, passage_words, offsets, weights }, { start, end }) {
  const isMatrix = ([name, values]) => name !== "similarity" && Array.isArray(values[0]);
  const matrix = Object.entries(weights).find(isMatrix)?.[1];
  if (!matrix) return;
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
  byId("heat").hidden = false;
  map.scrollLeft = (map.querySelector("mark")?.parentElement.offsetLeft ?? 0) - map.clientWidth / 2;
}

async function openFile() {
  const [file] = byId("file").files;
  const reply = file && (await post("text", file, `Opening ${file.name}…`));
  if (!reply) return;
  byId("passage").value = reply.text;
  say([`Opened ${file.name}.`, ...reply.warnings].join(" "));
  byId("question").focus();
}

for (const [name, [question, passage]] of Object.entries(EXAMPLES)) {
  const fill = () => {
    byId("question").value = question;
    byId("passage").value = passage;
    ask();
  };
  byId("examples").append(element("button", { type: "button", onclick: fill }, name));
}
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
byId("attention").addEventListener("change", () => byId("result").hidden || ask());
byId("file").addEventListener("change", openFile);
