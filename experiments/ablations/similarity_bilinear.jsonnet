// S = h' W u.
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction+: { similarity: { type: 'bilinear' } } } },
}
