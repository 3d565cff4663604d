// An answer in its text, with its runners-up and its document.

import { attendTo, showAttention } from "./attention.js";
import { byId, element, reveal, say } from "./dom.js";
import { label, warningText } from "./labels.js";
import { getHealth, post } from "./server.js";

// Of a long text, this many characters are shown on each side of the answer.
const SHOWN_AROUND = 3000;
// From this score on, an answer is more likely right than wrong.
const CONFIDENT_SCORE = 0.5;
// From this score on, a guess stays in sight however strict the model is.
const PLAUSIBLE_SCORE = 0.15;

// Aborting a request also stops the server's work on it.
let pending = new AbortController();
let chosen = 0;

export function newRequest() {
  pending.abort();
  return (pending = new AbortController()).signal;
}

// The position of the answer that the user is looking at.
export const chosenAnswer = () => chosen;

export function clearResult() {
  pending.abort();
  for (const id of ["result", "heat", "warning", "read-on", "others"]) byId(id).hidden = true;
  for (const id of ["marked", "map", "place", "passages"]) byId(id).replaceChildren();
  say("");
}

// `asked` is the request. `file` is the name and the places of a passage that stands for a file, if it does.
export async function showResult(asked, reply, file, position) {
  const answers = reply.answers.filter((each) => each.answer);
  const isFound = Boolean(reply.answer);
  // Those about the files were shown when they were opened.
  const textContent = (reply.warnings ?? []).filter((each) => !asked.documents?.some(({ name }) => each.includes(name))).map(warningText).join(" ");
  Object.assign(byId("warning"), { textContent, hidden: !textContent });
  // The server counts code points, and a JavaScript string counts an emoji as two.
  const characters = Array.from(asked.passage ?? "");

  const choose = (answer, number) => {
    chosen = number;
    const isSure = isFound && answer.score >= CONFIDENT_SCORE;
    say(label(answer.evidence ? "Evidence: {}" : isSure ? "Answer: {}" : "Uncertain guess: {}", answer.answer), "answer");
    let shown = [answer, characters];
    if (answer.file) {
      const [start, end] = answer.context_offset ?? [0, 0];
      shown = [{ start, end }, Array.from(answer.context ?? "")];
      showCited(asked, answer, ...shown);
    } else {
      const place = file?.places.findLast(([offset]) => offset <= answer.start);
      if (file) cite({ file: file.name, [file.unit]: place?.[1] });
      mark(...shown);
    }
    if (byId("attention").checked) attendTo(...shown, reply.attention, asked.question, newRequest());
  };

  const buttons = answers.map((answer, number) => choice(answer.answer, answer, () => choose(answer, number)));
  const list = element("ol", { id: "answers" }, ...buttons.map((button) => element("li", {}, button)));
  // If none is good enough, none is chosen, and they are folded away unless the best is plausible.
  const open = answers[0]?.score >= Math.min(PLAUSIBLE_SCORE, (await getHealth()).good_score / 2);
  const folded = () => element("details", { open }, element("summary", {}, label("Show the unlikely guesses")), list);
  byId("ranking").replaceChildren(...(!answers.length ? [] : isFound ? [element("h2", {}, label("Answers")), list] : [folded()]));
  byId("result").hidden = false;
  offerOthers(asked);
  chosen = -1;
  if (position >= 0 && buttons[position]) buttons[position].click();
  else if (isFound) buttons[0].click();
  else {
    say(label(reply.context ? "No good answer was found, but this passage is probably relevant." : "No good answer was found."));
    if (reply.context) showCited(asked, reply, { start: 0, end: 0 }, Array.from(reply.context));
    if (reply.attention) showAttention(reply.attention, {});
  }
  reveal();
}

function choice(text, { file, score }, choose) {
  const onclick = () => {
    for (const each of byId("output").querySelectorAll("[aria-pressed]")) each.setAttribute("aria-pressed", each === button);
    choose();
    reveal();
  };
  const button = element(
    "button",
    { type: "button", onclick, title: text },
    element("span", { className: "text" }, text),
    ...(file ? [element("span", { className: "file", title: file }, file.split(/[\\/]/).at(-1))] : []),
    element("meter", { value: score, ariaHidden: "true" }),
    element("span", { className: "score" }, score.toFixed(2)),
  );
  button.setAttribute("aria-pressed", false);
  return button;
}

// The server's other passages are searched for when they are unfolded.
function offerOthers({ question, within, passage, documents }) {
  const others = Object.assign(byId("others"), { open: false, hidden: passage !== undefined || Boolean(documents) });
  others.ontoggle = async () => {
    if (!others.open || byId("passages").childElementCount) return;
    const found = await post("search", JSON.stringify({ question, within }), newRequest());
    const show = (each) => () => {
      say(label("Another passage"));
      byId("heat").hidden = true;
      showCited({}, each, { start: 0, end: 0 }, Array.from(each.text));
    };
    if (found) byId("passages").replaceChildren(...found.map((each) => element("li", {}, choice(each.text, each, show(each)))));
  };
}

// An excerpt from a document, which the user can extend.
function showCited({ documents }, cited, span, characters) {
  mark(span, characters);
  if (!cited.file) return;
  cite(cited);
  let reach = 0;
  const onclick = async () => {
    reach = 2 * reach || SHOWN_AROUND;
    const around = characters.join("");
    const more = await post("excerpt", JSON.stringify({ file: cited.file, around, reach, documents }), newRequest());
    if (!more) return;
    const shift = Array.from(more.before).length;
    mark({ start: span.start + shift, end: span.end + shift }, Array.from(more.before + around + more.after), Infinity);
    byId("read-on").hidden = !more.has_more;
  };
  Object.assign(byId("read-on"), { hidden: false, onclick });
}

function cite({ file, heading, stale, ...place }) {
  const units = ["sheet", "row", "slide", "cell", "line", "page"].map((unit) => place[unit] && label(`${unit} {}`, place[unit]));
  const parts = [file, ...units, heading && heading !== place.sheet && label("under “{}”", heading)];
  const note = { changed: "The file has changed since it was indexed.", missing: "The file no longer exists." }[stale];
  byId("place").textContent = `${parts.filter(Boolean).join(", ")}.${note ? ` ${label(note)}` : ""}`;
}

// An empty span marks nothing, and only says where to scroll to.
function mark({ start, end }, characters, around = SHOWN_AROUND) {
  const box = byId("marked");
  box.replaceChildren();
  if (start === null) return; // The answer is a label or an option, not a part of the text.
  const [from, to] = [Math.max(0, start - around), end + around];
  const text = (first, stop) => characters.slice(first, stop).join("");
  const marked = element(start < end ? "mark" : "span", {}, text(start, end));
  box.replaceChildren(from ? "… " : "", text(from, start), marked, text(end, to), to < characters.length ? " …" : "");
  box.scrollTop = marked.offsetTop - Math.max(8, (box.clientHeight - marked.offsetHeight) / 2);
}
