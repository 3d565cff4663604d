// A joint reader for Chinese, on the transformer of `recipes.chinese_base` and the files of `recipes.chinese_joint_data`.
(import 'accurate.jsonnet') + {
  bert:: 'runs/chinese-base',
  data:: 'runs/chinese-joint-data',
  // Most of CMRC's passages fit one window.
  windows:: { tokenizer: 'chinese', tokens: 380, overlap: 120 },
  excerpt_tokens:: [40, 40, 48, 48, 56, 56, 64, 72, 72, 96, 96, 160],
  batches_per_epoch:: 300,
  frozen_layers:: 4,

  dataset_reader+: {
    local spans = super.readers.squad_2 { distractors: null },
    readers: { [name]: spans for name in ['cmrc', 'short', 'everyday', 'natural', 'written'] }
             + { squad_1: spans { no_answer: false, known_answerable: true } },
  },
  validation_data_path: $.data + '/held_out.json',
  // The whole file would take longer to score after each epoch than the epoch does.
  validation_dataset_reader+: { max_instances: 150 },
  // CMRC's answers are often whole clauses, whose ends token dropping would lose.
  model+: { body+: { token_dropping: null } },
}
