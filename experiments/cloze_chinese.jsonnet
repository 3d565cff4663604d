// A cloze model that starts from the bundled Chinese one, for the questions that `bidaf cloze` makes of Chinese text.
(import 'cloze_pretrained.jsonnet') + {
  base:: 'chinese',
  train_data_path: 'runs/cloze-data/chinese-train.jsonl',
  validation_data_path: 'runs/cloze-data/chinese-held-out.jsonl',
}
