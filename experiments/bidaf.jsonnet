// BiDAF as the paper's equations state it (Seo et al. 2017), on the bundled fixtures.
// Every other experiment overrides this file. Fields with `::` are settings that they can change in one place.
{
  d:: 100,
  dropout:: 0.2,
  lstm:: { hidden_size: $.d, dropout: $.dropout },
  bilstm:: $.lstm,
  contextual:: $.bilstm,
  batch_size:: 60,
  // A file of 100-wide word vectors, kept frozen. Without one they are learnt, so that no download is needed.
  glove:: null,
  // A longer passage is read as overlapping windows.
  windows:: { tokenizer: 'spacy', tokens: 400, overlap: 100 },

  dataset_reader: {
    type: 'bidaf-plugin-spans',
    for_training: true,
    windows: $.windows,
    max_question_tokens: null,
  },
  validation_dataset_reader: { type: 'bidaf-plugin-spans', windows: $.windows },
  train_data_path: 'fixtures/squad/train.json',
  validation_data_path: 'fixtures/squad/dev.json',
  datasets_for_vocab_creation: ['train'],
  // The vocabulary is all of GloVe and nothing else, so a word first seen at prediction time has its vector too.
  vocabulary: if $.glove == null then {} else {
    pretrained_files: { tokens: $.glove },
    min_pretrained_embeddings: { tokens: -1 },
    only_include_pretrained_words: true,
  },

  model: {
    type: 'bidaf-plugin',
    format_version: 1,
    body: {
      embedder: {
        words: { type: 'bidaf-plugin-words', embedding_dim: 100, pretrained_file: $.glove, trainable: $.glove == null },
        characters: { num_filters: $.d, filter_width: 5, dropout: $.dropout },
        highway_layers: 2,
      },
      contextual: $.contextual,
      interaction: {
        type: 'attention_flow',
        similarity: { type: 'trilinear' },
        directions: [{ type: 'context_to_query' }, { type: 'query_to_context' }],
        fusion: { type: 'concatenation' },
        modelling: $.bilstm { num_layers: 2 },
      },
    },
    head: {
      type: 'span',
      // The type 'bidaf_wide' is the wider end layer of the authors' code.
      output: { type: 'bidaf', end_encoder: $.bilstm, dropout: $.dropout },
      max_answer_tokens: null,
    },
  },

  data_loader: {
    // Without noise a paragraph's questions stay in one batch, where they share its encoding.
    batch_sampler: { type: 'bucket', batch_size: $.batch_size, sorting_keys: ['passage'], padding_noise: 0 },
  },
  // A plain batch size keeps the file's order, and lets `allennlp evaluate --batch-size` work.
  validation_data_loader: { batch_size: 20 },
  evaluation: { batch_serializer: { type: 'bidaf-plugin-answers' } },

  trainer: {
    type: 'bidaf-plugin',
    checkpointer: { type: 'bidaf-plugin', save_every_num_batches: 200 },
    num_epochs: 6,
    // A parameter group is the only way to reach torch's faster, fused Adam.
    optimizer: { type: 'adam', lr: 0.005, parameter_groups: [[['.'], { fused: true }]] },
    grad_norm: 5,
    moving_average: { type: 'bidaf-plugin-exponential', decay: 0.999 },
    validation_metric: '+f1',
    // Never stops a run early. It is stated because AllenNLP warns when it is missing.
    patience: 1000,
    cuda_device: -1,
    callbacks: [{ type: 'bidaf-plugin-reuse-memory' }, { type: 'console_logger', should_log_inputs: false }],
  },
}
