// R-Net (Wang et al. 2017): gated attention to the question, self-matching, and a pointer that starts from the question.
// It has LSTMs for the paper's GRUs, BiDAF's embedding layer, and attention that does not read the previous state.
(import 'bidaf.jsonnet') {
  lstm:: { hidden_size: std.floor($.d * 3 / 4), dropout: $.dropout },  // The paper's width of 75.
  local gated = { similarity: { type: 'mlp', hidden_size: $.lstm.hidden_size }, encoder: $.bilstm },
  model+: {
    body+: { interaction: gated { type: 'gated_attention', modelling: gated { type: 'self_matching' } } },
    head: { type: 'span', output: $.lstm { type: 'question_pointer' }, max_answer_tokens: 15 },
  },
}
