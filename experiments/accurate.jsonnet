// Trains a joint reader that can abstain, on the files of `recipes.accurate_data`. It downloads MiniLM (130 MB).
(import 'joint.libsonnet') + {
  bert:: if $.base == null then 'cross-encoder/ms-marco-MiniLM-L12-v2' else null,
  data:: 'runs/accurate-data',
  // A model to distil from, such as 'hf://deepset/roberta-base-squad2'. On a CPU its int8 export is faster.
  teacher:: null,
  // Read at most this many questions from each file.
  questions:: null,
  // Saves time on a CPU: one epoch on passages cropped to each of these lengths, then one on full passages.
  excerpt_tokens:: [30, 30, 30, 36, 36, 44, 56],
  // An epoch is a share of one pass over the data. With null, it is the whole pass.
  batches_per_epoch:: 440,
  // To go on training from a `base`, raise this. It gives the questions another order.
  stage:: 1,
  batch_size:: 32,
  frozen_layers:: 3,

  random_seed: $.stage,

  local spans = {
    type: 'bidaf-plugin-spans',
    for_training: true,
    windows: $.windows,
    max_question_tokens: 50,
    max_instances: $.questions,
  },
  dataset_reader: {
    type: 'interleaving',
    readers: {
      // SQuAD 2.0 is worded differently here, so whether there is an answer is learnt from its two classes alone.
      squad_1: spans { known_answerable: true, distractors: { beside: if $.stage == 1 then 0 else 0.2 } },
      squad_2: spans { no_answer: true, distractors: { alone: 0.06 } },
      natural: spans { no_answer: true, distractors: { alone: 0.4 } },
    },
  },
  train_data_path: { [name]: '%s/%s.json' % [$.data, name] for name in std.objectFields($.dataset_reader.readers) },
  validation_data_path: $.data + '/held_out_squad_1.json',
  // With noise, a batch mixes the questions of many passages.
  data_loader+: {
    type: 'bidaf-plugin-excerpts',
    tokens: $.excerpt_tokens,
    batches_per_epoch: $.batches_per_epoch,
    batch_sampler+: { padding_noise: 0.1 },
  },
  validation_data_loader: { batch_size: 5 },
  trainer+: {
    num_epochs: std.length($.excerpt_tokens) + 1,
    keep_last_epoch: true,
    // The upper layers, which were tuned for ranking, have the most to relearn.
    optimizer+: {
      parameter_groups: [
        [['^body\\.layers\\.%s\\.' % each[0]], { lr: each[1], fused: true }]
        for each in [['[0-3]', 0.0001], ['[4-7]', 0.00014], ['([89]|1[01])', 0.00018]]
      ] + super.parameter_groups[1:],
    },
    callbacks+: if $.teacher == null then [] else [{ type: 'bidaf-plugin-teacher', archive: $.teacher }],
  },
}
