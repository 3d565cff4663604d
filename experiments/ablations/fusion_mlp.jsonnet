// G = ReLU(W [h ; u~ ; h * u~ ; h * h~] + b).
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction+: { fusion: { type: 'mlp', hidden_size: 2 * $.d } } } },
}
