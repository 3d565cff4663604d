// The character CNN alone.
(import '../bidaf.jsonnet') {
  model+: { body+: { embedder+: { words: null } } },
}
