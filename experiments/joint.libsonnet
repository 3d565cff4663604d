// A MiniLM that reads question and passage together, under one linear layer.
(import 'bidaf.jsonnet') + {
  // The pretrained BERT to start from. Not needed if the `base` model already contains it.
  bert:: null,
  // A model to initialise from: an archive of this architecture.
  base:: null,
  // The lowest layers are not trained, which saves their backward pass.
  frozen_layers:: 3,
  batch_size:: 32,
  windows:: { tokenizer: 'simple', tokens: 300, overlap: 100 },

  dataset_reader+: { no_answer: true },
  // Word pieces cover every word, so no vocabulary is built from the data.
  datasets_for_vocab_creation: [],
  vocabulary: if $.base == null then { type: 'empty' } else { type: 'bidaf-plugin-extend', base: $.base },

  model+: {
    pretrained_file: $.base,
    // Keeping half of the tokens would add 0.6 F1 and 9% to the time. BiDAF's layers on top add under one point.
    body: { type: 'joint_bert', pretrained_file: $.bert, token_dropping: { after_layer: 6, share: 0.25, least: 44 } },
    // The no-answer probability lowers every span's score. The model abstains only if the caller asks it to.
    head: { type: 'span', output: { type: 'linear' }, max_answer_tokens: 75, no_answer: true, abstain_above: 1 },
  },

  trainer+: {
    no_grad: ['layers\\.%d\\.' % layer for layer in std.range(0, $.frozen_layers - 1)],
    optimizer: {
      type: 'adamw',
      lr: 0.00015,
      betas: [0.9, 0.98],
      weight_decay: 0.01,
      // The layers that are new need a higher learning rate than the pretrained ones.
      parameter_groups: [[['^body\\.layers'], { fused: true }], [['^(?!body\\.layers)'], { lr: 0.001 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 150 },
    grad_norm: 1,
    moving_average: null,
    // AllenNLP would take a bias before a LayerNorm for a mistake. It cannot see the residual sum between them.
    run_confidence_checks: false,
    callbacks+: [{ type: 'bidaf-plugin-cpu-time' }],
  },
}
