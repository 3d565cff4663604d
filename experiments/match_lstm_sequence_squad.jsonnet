// Match-LSTM's sequence model with the quick recipe. Its 100-wide vectors keep models/match_lstm.tar.gz small.
(import 'match_lstm_squad.jsonnet') + {
  glove:: (import 'quick.libsonnet').glove,
  // The last two epochs read whole passages, which shows whether it still improves.
  excerpt_tokens:: [32, 40, 56, 72, 400],
  model+: { body+: { embedder+: { words+: { embedding_dim: 100 } } }, head: $.lstm { type: 'sequence_pointer' } },
}
