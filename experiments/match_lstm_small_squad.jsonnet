// models/match_lstm.tar.gz: the sequence model, with 100-wide vectors that keep the archive small.
(import 'match_lstm_sequence_squad.jsonnet') + {
  glove:: (import 'quick.libsonnet').glove,
  excerpt_tokens:: [32, 40, 56, 72, 400],
  model+: { body+: { embedder+: { words+: { embedding_dim: 100 } } } },
}
