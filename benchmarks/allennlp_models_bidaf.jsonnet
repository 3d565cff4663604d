// The peer: allennlp-models' `bidaf` at the sizes and batch size of its published config.
// Its frozen word vectors are random here, which costs the same as GloVe and needs no download.
local d = 100;
local bilstm(input_size, num_layers=1) = {
  type: 'lstm',
  bidirectional: true,
  input_size: input_size,
  hidden_size: d,
  num_layers: num_layers,
  dropout: if num_layers > 1 then 0.2 else 0,
};

{
  dataset_reader: {
    type: 'squad',
    tokenizer: { type: 'spacy', language: 'blank:en' },
    token_indexers: {
      tokens: { type: 'single_id', lowercase_tokens: true },
      token_characters: {
        type: 'characters',
        character_tokenizer: { byte_encoding: 'utf-8', start_tokens: [259], end_tokens: [260] },
        min_padding_length: 5,
      },
    },
  },
  train_data_path: 'fixtures/squad/train.json',
  model: {
    type: 'bidaf',
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', embedding_dim: d, trainable: false },
        token_characters: {
          type: 'character_encoding',
          embedding: { num_embeddings: 262, embedding_dim: 16 },
          encoder: { type: 'cnn', embedding_dim: 16, num_filters: d, ngram_filter_sizes: [5] },
          dropout: 0.2,
        },
      },
    },
    num_highway_layers: 2,
    phrase_layer: bilstm(2 * d),
    matrix_attention: { type: 'linear', combination: 'x,y,x*y', tensor_1_dim: 2 * d, tensor_2_dim: 2 * d },
    modeling_layer: bilstm(8 * d, num_layers=2),
    span_end_encoder: bilstm(14 * d),
    dropout: 0.2,
  },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 40 } },
  trainer: { num_epochs: 1, grad_norm: 5, cuda_device: -1, optimizer: { type: 'adam', betas: [0.9, 0.9] } },
}
