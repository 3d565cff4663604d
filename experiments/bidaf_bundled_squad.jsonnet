// The bundled `bidaf` model: the quick recipe with one more epoch, and small word vectors that we may redistribute.
// Write them with: python -m recipes.spacy_vectors en_core_web_lg runs/data/en_core_web_lg.100d.txt --small-for SQUAD
(import 'bidaf_quick_squad.jsonnet') + {
  glove:: 'runs/data/en_core_web_lg.100d.txt',
  excerpt_tokens:: [32, 36, 44, 56, 72, 96],
}
