// Fine-tunes a bundled model on your own labels. For another, set base to 'chinese', 'balanced' or 'fast'.
local labels = {
  train_data_path: 'fixtures/own_labels/train.csv',
  validation_data_path: 'fixtures/own_labels/dev.csv',
  dataset_reader+: { distractors: { beside: 0.5, alone: 0.1 } },
  // Your answers may be longer than SQuAD's, and the model learns their typical length.
  model+: { head+: { max_answer_tokens: 100 } },
  trainer+: { num_epochs: 3, learning_rate_scheduler+: { warmup_steps: 3 } },
};

local separate = (import 'modern.libsonnet') + labels + {
  batch_size:: 16,
  chinese:: $.base == 'chinese',
  bert_layers:: if $.base == 'fast' then 0 else super.bert_layers,
  datasets_for_vocab_creation: ['train'],
  vocabulary+: { min_count: { tokens: 3 } },
  // Words in your data get trainable embeddings, initialised to zero and added to their word-piece representations.
  model+: { body+: { embedder+: { words: { type: 'bidaf-plugin-words', embedding_dim: 2 * $.d, initial_scale: 0 } } } },
  // A low learning rate limits forgetting in the pretrained weights. The new word embeddings can use a higher one.
  trainer+: { optimizer+: { lr: 0.0006, parameter_groups: [[['words'], { lr: 0.01 }]] } },
};

local joint = (import 'joint.libsonnet') + labels + {
  frozen_layers:: 5,
  // It takes many steps to unlearn SQuAD's short answers. On excerpts they are cheap, and need little memory.
  data_loader+: { type: 'bidaf-plugin-excerpts', tokens: [64, 64, 64, 96] },
  // Validation reads up to six whole windows for each question.
  validation_data_loader: { batch_size: 2 },
  // A quarter of the passage is too little for long answers, so every layer reads all of it.
  model+: { body+: { token_dropping: if $.chinese then null else super.token_dropping { share: 1 } } },
  trainer+: { num_epochs: 4, optimizer+: { lr: 0.0002 }, learning_rate_scheduler+: { warmup_steps: 10 } },
};

separate + {
  base:: 'accurate',
  // Set this if the base is an archive that reads question and passage together, and `chinese` if it reads Chinese.
  joint:: $.base == 'accurate' || $.base == 'chinese',
  batch_size:: if $.joint then 8 else super.batch_size,
  local own = joint { base:: $.base, batch_size:: $.batch_size, windows:: $.windows, chinese:: $.chinese },
  windows:: if !$.joint then super.windows else if $.chinese then (import 'chinese_joint.jsonnet').windows else joint.windows,
  // Labels mostly have an answer. Without `cut`, a model that is tuned on short texts forgets how to refuse.
  dataset_reader+: if $.joint then { distractors+: { beside: 1, cut: 0.5 } } else {},
  data_loader: if $.joint then own.data_loader else super.data_loader,
  validation_data_loader: if $.joint then own.validation_data_loader else super.validation_data_loader,
  datasets_for_vocab_creation: if $.joint then [] else super.datasets_for_vocab_creation,
  vocabulary: if $.joint then own.vocabulary else super.vocabulary,
  model: if $.joint then own.model else super.model,
  trainer: if $.joint then own.trainer else super.trainer,
}
