// Bahdanau's attention decoder for bAbI's lists (task 8) and paths (task 19), on the bundled fixtures.
(import 'babi.jsonnet') + {
  dataset_reader+: { repeats: { task19: 3 } },
  train_data_path: 'fixtures/babi/qa8_lists_train.txt',
  validation_data_path: 'fixtures/babi/qa8_lists_test.txt',
  model+: { head+: { type: 'attention_decoder', hidden_size: 2 * $.d } },
}
