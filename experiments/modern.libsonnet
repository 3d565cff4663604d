// The bundled models' architecture: a narrow BiDAF on frozen MiniLM vectors, with DocQA's additions.
(import 'small.jsonnet') + {
  bert_layers:: 4,
  // Where the frozen BERT comes from, unless a `base` model has it already.
  bert:: null,
  // A model to start from: 'default', 'fast' or an archive of this architecture.
  base:: null,
  windows:: { tokenizer: 'simple', tokens: 256, overlap: 64 },
  cache_vectors:: { type: 'bidaf-plugin-cache-vectors', folder: 'runs/vector-cache' },

  dataset_reader+: { no_answer: true, distractors: { beside: 0.25, alone: 0.08 } },
  // The pieces spell every word, so the data adds none.
  datasets_for_vocab_creation: [],
  vocabulary: if $.base == null then { type: 'empty' } else { type: 'bidaf-plugin-extend', base: $.base },

  model+: {
    pretrained_file: $.base,
    body+: {
      embedder: { type: 'pieces', pretrained_file: $.bert, layers: $.bert_layers, output_dim: 2 * $.d, dropout: $.dropout },
      matches: {},
      interaction+: {
        fusion: { type: 'mlp', hidden_size: 2 * $.d },
        modelling: { type: 'stack', layers: [$.bilstm, { type: 'self_attention', dropout: $.dropout }, $.bilstm] },
      },
    },
    // The chance of no answer lowers every score. Whether to abstain is left to the caller's threshold.
    head+: { max_answer_tokens: 20, no_answer: true, abstain_above: 1 },
  },

  trainer+: {
    optimizer: { type: 'adamw', lr: 0.003, betas: [0.9, 0.98], weight_decay: 0.05, parameter_groups: [[['.'], { fused: true }]] },
    learning_rate_scheduler+: { warmup_steps: 100 },
    moving_average+: { decay: 0.998 },
    callbacks+: [$.cache_vectors, { type: 'bidaf-plugin-cpu-time' }],
  },
}
