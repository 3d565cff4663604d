// One model for all bAbI tasks, on the bundled fixtures. It predicts a label, which need not occur in the story.
(import 'small.jsonnet') + {
  d:: 32,
  dropout:: 0,
  batch_size:: 64,
  dataset_reader: {
    type: 'bidaf-plugin-babi',
    for_training: true,
    // Oversample the tasks that take longest to learn. Path finding stays at chance if it is only doubled.
    repeats: { task02: 3, task03: 6, task07: 2, task08: 2, task14: 2, task15: 3, task16: 8, task17: 8, task18: 3, task19: 12 },
  },
  validation_dataset_reader: { type: 'bidaf-plugin-babi' },
  train_data_path: 'fixtures/babi/*_train.txt',
  validation_data_path: 'fixtures/babi/*_test.txt',
  model+: {
    body+: {
      embedder: { words: { type: 'bidaf-plugin-words', embedding_dim: 2 * $.d }, highway_layers: 1 },
      matches: {},
      interaction+: { fusion: { type: 'mlp', hidden_size: 2 * $.d }, modelling: $.bilstm },
    },
    head: { type: 'label', hidden_size: 8 * $.d, hops: { hops: 3, pooled: true, encoder: $.bilstm } },
    // Word order is essential here, so initialise the LSTMs to contribute as much as their residual connections.
    initializer: { regexes: [['weight_ih', { type: 'normal', std: 0.2 }], ['bias_hh', { type: 'lstm_hidden_bias' }]] },
  },
  // Padding noise mixes the tasks within a batch.
  data_loader+: { batch_sampler+: { padding_noise: 0.2 } },
  validation_data_loader: { batch_size: 50 },
  trainer+: {
    optimizer: { type: 'bidaf-plugin-muon', lr: 0.005 },
    moving_average: null,
    validation_metric: '+accuracy',
    callbacks+: [{ type: 'bidaf-plugin-cpu-time' }],
  },
}
