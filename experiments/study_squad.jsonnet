// The ablation study's recipe: the paper's layers at d = 64, for three epochs on cropped passages of SQuAD 1.1.
local recipe = (import 'quick.libsonnet') + {
  d:: 64,
  dropout:: 0.1,
  excerpt_tokens:: [32, 40, 56],
  trainer+: { num_epochs: std.length($.excerpt_tokens) },
};

(import 'bidaf.jsonnet') + recipe + { recipe:: recipe }
