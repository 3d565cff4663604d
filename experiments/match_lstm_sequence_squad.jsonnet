// Match-LSTM's sequence model with the quick recipe. It downloads 35 MB of data and 860 MB of vectors.
(import 'match_lstm_squad.jsonnet') + {
  // The last two epochs read whole passages, which shows whether it still improves.
  excerpt_tokens:: [32, 40, 48, 56, 72, 400],
  model+: { head: $.lstm { type: 'sequence_pointer' } },
}
