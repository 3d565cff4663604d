// The last stage of the Chinese model. Few of its questions are CMRC's, so that answers are phrases and not clauses.
(import 'chinese_joint.jsonnet') + {
  // The archive of chinese_joint.jsonnet, or the bundled model.
  base:: 'chinese',
  bert:: null,
  stage:: 2,
  excerpt_tokens:: [48, 48, 56, 56, 72, 96],
  batches_per_epoch:: 180,
  dataset_reader+: {
    readers+: { cmrc+: { max_instances: 7000 }, squad_1+: { max_instances: 45000 } },
  },
  // All of SQuAD, most of which the first stage has not seen.
  train_data_path+: { squad_1: 'runs/accurate-data/squad_1.json' },
  trainer+: {
    learning_rate_scheduler+: { warmup_steps: 60 },
    optimizer+: { parameter_groups: [[each[0], each[1] { lr: each[1].lr * 0.6 }] for each in super.parameter_groups] },
  },
}
