// The heat map.

import { byId, element } from "./dom.js";
import { label } from "./labels.js";
import { post } from "./server.js";

const ATTENTION_TITLES = {
  context_to_query: "Context-to-query attention",
  self_attention: "The transformer's self-attention from the text to the question",
  left_to_right: "Attention while reading left to right",
};
// A runner-up outside the best answer's window gets a heat map of this many characters on each side.
const ATTENTION_AROUND = 150;

// The reply has the attention of at most one window, so an answer elsewhere needs another request.
export async function attendTo(answer, characters, attention, question, signal) {
  const offsets = attention?.offsets;
  if (offsets && (answer.start === null || (offsets[0][0] <= answer.start && answer.end <= offsets.at(-1)[1]))) {
    showAttention(attention, answer);
    return;
  }
  byId("heat").hidden = true;
  const from = Math.max(0, answer.start - ATTENTION_AROUND);
  const passage = characters.slice(from, answer.end + ATTENTION_AROUND).join("");
  const reply = await post("answer", JSON.stringify({ question, passage, attention: true }), signal);
  if (reply) showAttention(reply.attention, { start: answer.start - from, end: answer.end - from }, true);
}

export function showAttention({ model, question_words, passage_words, offsets, weights }, { start = null, end }, isExcerpt = false) {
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
