// Adapts a RoBERTa that already answers SQuAD 2.0 (500 MB) to this plugin's tokens and output, as accurate's teacher.
(import 'accurate.jsonnet') + {
  bert:: 'deepset/roberta-base-squad2',
  teacher:: null,
  questions:: 5000,
  batch_size:: 32,
  excerpt_tokens:: [],
  batches_per_epoch:: null,
  frozen_layers:: 0,
  model+: { body: { type: 'joint', pretrained_file: $.bert } },
  trainer+: {
    learning_rate_scheduler+: { warmup_steps: 50 },
    optimizer+: { lr: 0.00001, parameter_groups: [[['^body'], { fused: true }], [['^head'], { lr: 0.002 }]] },
  },
}
