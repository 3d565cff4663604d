// S = w . [h ; u].
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction+: { similarity: { type: 'linear' } } } },
}
