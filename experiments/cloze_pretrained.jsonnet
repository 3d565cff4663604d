// A cloze model that starts from a bundled one, for the questions that `bidaf cloze` makes.
(import 'modern.libsonnet') + {
  local cloze = import 'cloze.jsonnet',
  base:: 'fast',
  // Set this for Chinese text, as cloze_chinese.jsonnet does.
  chinese:: false,
  bert_layers:: if $.base == 'fast' then 0 else super.bert_layers,
  batch_size:: 16,
  dataset_reader: cloze.dataset_reader,
  validation_dataset_reader: cloze.validation_dataset_reader,
  train_data_path: cloze.train_data_path,
  validation_data_path: cloze.validation_data_path,
  model+: { head: { type: 'cloze', dropout: $.dropout } },
  // A Chinese passage is read whole, so lengths differ. The windows around English mentions are all alike.
  data_loader: if $.chinese then { batch_sampler: { type: 'bucket', batch_size: $.batch_size, sorting_keys: ['passage'] } }
  else { batch_size: $.batch_size, shuffle: true },
  validation_data_loader: { batch_size: 8 },
  trainer+: {
    num_epochs: 1,
    optimizer: { type: 'bidaf-plugin-muon', lr: 0.003, momentum: 0.9, weight_decay: 0.1, split_gates: true },
    learning_rate_scheduler+: { warmup_steps: 5 },
    validation_metric: '+accuracy',
    // Each passage differs by its gap or its entity ids, so there is nothing to cache.
    callbacks: [each for each in super.callbacks if each != $.cache_vectors],
  },
}
