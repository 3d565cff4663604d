// Teaches the accurate model everyday text, and when it has no answer. The files come from `recipes.everyday_data`.
(import 'accurate_stage_2.jsonnet') + {
  stage:: 3,
  excerpt_tokens:: [56, 56, 56, 72, 72, 72, 96, 96, 300],
  dataset_reader+: {
    readers+: {
      pairs: super.squad_2 { distractors: null },
      written: self.pairs,
    },
  },
}
