// The fast bundled model: static embeddings only. It is initialised and distilled from the default model.
(import 'default_squad.jsonnet') + {
  bert:: null,
  bert_layers:: 0,
  base:: 'balanced',
  dataset_reader+: { distractors: { beside: 0.12, alone: 0.05 } },
  trainer+: {
    num_epochs: 4,
    callbacks+: [{ type: 'bidaf-plugin-teacher', archive: $.base, cache_folder: $.cache_vectors.folder }],
  },
}
