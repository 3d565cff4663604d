// The architecture of balanced and fast: a small BiDAF on frozen MiniLM representations, with DocQA's additions.
(import 'small.jsonnet') + {
  // For Chinese: a wider BERT, and exact matches of several characters.
  chinese:: false,
  bert_layers:: if $.chinese then 2 else 4,
  // The pretrained BERT to load and freeze. Not needed if the `base` model already contains it.
  bert:: null,
  // A model to initialise from: a bundled model's name, or an archive of this architecture.
  base:: null,
  windows:: { tokenizer: 'simple', tokens: 256, overlap: 64 },
  cache_vectors:: { type: 'bidaf-plugin-cache-vectors', folder: 'runs/vector-cache' },

  dataset_reader+: { no_answer: true, distractors: { beside: 0.25, alone: 0.08 } },
  // Word pieces cover every word, so no vocabulary is built from the data.
  datasets_for_vocab_creation: [],
  vocabulary: if $.base == null then { type: 'empty' } else { type: 'bidaf-plugin-extend', base: $.base },

  model+: {
    pretrained_file: $.base,
    [if $.chinese then 'format_version']: 2,
    body+: {
      embedder: { type: 'pieces', pretrained_file: $.bert, layers: $.bert_layers, output_dim: 2 * $.d, dropout: $.dropout }
                + if $.chinese then { width: 768, folded: true } else {},
      matches: if $.chinese then { longest_phrase: 4 } else {},
      interaction+: {
        fusion: { type: 'mlp', hidden_size: 2 * $.d },
        modelling: { type: 'stack', layers: [$.bilstm, { type: 'self_attention', dropout: $.dropout }, $.bilstm] },
      },
    },
    // The no-answer probability lowers every span's score. Only the caller's threshold makes the model abstain.
    head+: { max_answer_tokens: 20, no_answer: true, abstain_above: 1 },
  },

  trainer+: {
    optimizer: { type: 'adamw', lr: 0.003, betas: [0.9, 0.98], weight_decay: 0.05, parameter_groups: [[['.'], { fused: true }]] },
    learning_rate_scheduler+: { warmup_steps: 100 },
    moving_average+: { decay: 0.998 },
    callbacks+: [$.cache_vectors, { type: 'bidaf-plugin-cpu-time' }],
  },
}
