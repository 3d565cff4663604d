// u~ is the mean of U.
(import '../bidaf.jsonnet') {
  model+: { body+: { interaction+: { directions: [{ type: 'mean_query' }, { type: 'query_to_context' }] } } },
}
