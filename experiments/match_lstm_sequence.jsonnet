// Match-LSTM's sequence model, which points at one answer token a step.
(import 'match_lstm.jsonnet') {
  model+: { head: $.lstm { type: 'sequence_pointer' } },
}
