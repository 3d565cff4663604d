// Trains a BiDAF for Chinese on the files of `recipes.chinese_data`. It downloads bert-base-chinese (400 MB).
(import 'modern.libsonnet') + {
  bert:: 'google-bert/bert-base-chinese',
  chinese:: true,
  dropout:: 0.25,
  train_data_path: 'runs/chinese-data/train.json',
  validation_data_path: 'runs/chinese-data/held_out.json',
  dataset_reader+: { distractors: { beside: 0.4, alone: 0.03 } },
  model+: {
    head+: { max_answer_tokens: 64 },
    // The layers above the word vectors start from the English model, which has learnt from nine times the questions.
    initializer: { regexes: [['^(?!body.embedder.(static|in_context)|body.matches.V)', { type: 'bidaf-plugin-base', base: 'balanced' }]] },
  },
  validation_data_loader: { batch_size: 10 },
  trainer+: {
    num_epochs: 4,
    optimizer: { type: 'bidaf-plugin-muon', lr: 0.005, momentum: 0.9, weight_decay: 0.1, split_gates: true },
    learning_rate_scheduler: { type: 'polynomial_decay', warmup_steps: 30 },
    moving_average+: { decay: 0.997 },
  },
}
