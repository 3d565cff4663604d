// All twelve layers of bert-base-chinese on CMRC. `benchmarks.chinese_data` keeps the made questions that it gets right.
(import 'joint.libsonnet') + {
  bert:: 'google-bert/bert-base-chinese',
  frozen_layers:: 0,
  windows:: { tokenizer: 'simple', tokens: 256, overlap: 64 },
  train_data_path: 'cmrc2018-train.json',
  validation_data_path: 'cmrc2018-trial.json',
  dataset_reader+: { distractors: { beside: 0.4 } },
  model+: { body+: { token_dropping: null } },
  data_loader+: { batch_sampler+: { padding_noise: 0.1 } },
  trainer+: {
    num_epochs: 2,
    checkpointer+: { save_every_num_batches: 1000 },
    optimizer+: { lr: 0.00004 },
    learning_rate_scheduler+: { warmup_steps: 60 },
  },
}
