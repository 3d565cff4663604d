// The last stage of the accurate model: it distils RoBERTa, on Wikipedia and on everyday text, with more typos.
(import 'accurate_stage_3.jsonnet') + {
  stage:: 4,
  // From `bidaf export hf://deepset/roberta-base-squad2 --int8`. It adds two thirds to the time.
  teacher:: 'runs/roberta.onnx.zip',
  excerpt_tokens:: [56, 56, 72, 72, 96],
  batches_per_epoch:: 340,
  dataset_reader+: {
    local readers = super.readers,
    readers: {
      squad_1: readers.squad_1 { distractors: { beside: 0.1 } },
      misspelt: readers.squad_1 { distractors: null },
      squad_2: readers.squad_2 { max_instances: 25000 },
      natural: readers.natural,
      pairs: readers.pairs { max_instances: 12000 },
      typed: readers.written,
    },
  },
}
