// S = w . tanh(W [h ; u] + b).
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction+: { similarity: { type: 'mlp', hidden_size: $.d } } } },
}
