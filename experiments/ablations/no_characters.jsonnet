// Word vectors alone.
(import '../bidaf.jsonnet') {
  model+: { body+: { embedder+: { characters: null } } },
}
