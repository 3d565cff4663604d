// A cloze model for the questions that `bidaf cloze` makes of Chinese text. It downloads bert-base-chinese (400 MB).
(import 'cloze_pretrained.jsonnet') + {
  base:: null,
  bert:: 'google-bert/bert-base-chinese',
  chinese:: true,
  // On the table of word pieces alone it trains many times as fast, and gets further in less time.
  bert_layers:: 0,
  train_data_path: 'runs/cloze-data/chinese-train.jsonl',
  validation_data_path: 'runs/cloze-data/chinese-held-out.jsonl',
  // The layers above the word vectors start from an English reader.
  model+: { initializer: { regexes: [['^body.(?!embedder.static|matches.V)', { type: 'bidaf-plugin-base', base: 'fast' }]] } },
}
