// G = [h ; u~ ; h * u~].
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction+: { directions: [{ type: 'context_to_query' }] } } },
}
