// S = h . u.
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction+: { similarity: { type: 'dot' } } } },
}
