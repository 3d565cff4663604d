// The paper's run: SQuAD 1.1, frozen GloVe, AdaDelta for 12 epochs. It downloads 35 MB of data and 860 MB of vectors.
(import 'bidaf.jsonnet') {
  glove:: '(https://nlp.stanford.edu/data/glove.6B.zip)#glove.6B.100d.txt',

  train_data_path: 'https://rajpurkar.github.io/SQuAD-explorer/dataset/train-v1.1.json',
  validation_data_path: 'https://rajpurkar.github.io/SQuAD-explorer/dataset/dev-v1.1.json',
  dataset_reader+: { max_question_tokens: 30 },

  // The vocabulary is all of GloVe and nothing else, so a word first seen at prediction time has its vector too.
  vocabulary: {
    pretrained_files: { tokens: $.glove },
    min_pretrained_embeddings: { tokens: -1 },
    only_include_pretrained_words: true,
  },
  model+: { body+: { embedder+: {
    words+: { embedding_dim: 100, pretrained_file: $.glove, trainable: false },
  } } },

  trainer+: {
    num_epochs: 12,
    // The decay and epsilon are TensorFlow's defaults, which the paper does not state.
    optimizer: { type: 'adadelta', lr: 0.5, rho: 0.95, eps: 1e-8 },
    grad_norm: false,
  },
}
