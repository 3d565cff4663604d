// R-Net with the quick recipe. It downloads 35 MB of data and 860 MB of vectors.
(import 'r_net.jsonnet') + (import 'quick.libsonnet') + {
  excerpt_tokens:: [32, 36, 44, 56, 72, 96],
  model+: { initializer: { regexes: [['interaction.*bias_hh', { type: 'lstm_hidden_bias' }]] } },
}
