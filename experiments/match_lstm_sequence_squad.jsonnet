// Match-LSTM's sequence model, as in models/match_lstm.tar.gz. It has the small vectors of the bundled `bidaf` model.
(import 'match_lstm_squad.jsonnet') + {
  glove:: (import 'bidaf_bundled_squad.jsonnet').glove,
  // The last two epochs read whole passages, which shows whether it still improves.
  excerpt_tokens:: [32, 40, 56, 72, 400],
  model+: { body+: { embedder+: { words+: { embedding_dim: 100 } } }, head: $.lstm { type: 'sequence_pointer' } },
}
