// A cloze model that starts from a bundled one, for the few thousand questions that `bidaf cloze` makes.
// For Chinese, set base to 'chinese'.
(import 'modern.libsonnet') + {
  local cloze = import 'cloze.jsonnet',
  base:: 'fast',
  chinese:: $.base == 'chinese',
  bert_layers:: if $.base == 'fast' then 0 else super.bert_layers,
  batch_size:: 16,
  dataset_reader: cloze.dataset_reader,
  validation_dataset_reader: cloze.validation_dataset_reader,
  train_data_path: cloze.train_data_path,
  validation_data_path: cloze.validation_data_path,
  model+: { head: { type: 'cloze', dropout: $.dropout } },
  data_loader: { batch_size: $.batch_size, shuffle: true },
  validation_data_loader: { batch_size: 8 },
  trainer+: {
    num_epochs: 1,
    optimizer+: { lr: 0.002 },
    learning_rate_scheduler+: { warmup_steps: 5 },
    validation_metric: '+accuracy',
    // Each passage differs by its gap or its entity ids, so there is nothing to cache.
    callbacks: [each for each in super.callbacks if each != $.cache_vectors],
  },
}
