// R-Net with the quick recipe. It downloads 35 MB of data and 860 MB of vectors.
(import 'r_net.jsonnet') + (import 'quick.libsonnet') + {
  model+: { initializer: { regexes: [['interaction.*bias_hh', { type: 'lstm_hidden_bias' }]] } },
}
