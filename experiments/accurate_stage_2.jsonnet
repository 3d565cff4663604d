// The second stage of the accurate model: it continues from the first, on longer excerpts and on joined passages.
(import 'accurate.jsonnet') + {
  // The archive of accurate.jsonnet, or the bundled model.
  base:: 'accurate',
  stage:: 2,
  excerpt_tokens:: [44, 44, 56, 56, 72, 96, 300],
  batches_per_epoch:: 400,
}
