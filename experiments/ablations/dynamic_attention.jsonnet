// Additive attention, recomputed at each step inside the first modelling LSTM.
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction: $.lstm { type: 'dynamic_attention', modelling: $.bilstm } } },
}
