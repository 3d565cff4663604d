// A short run of the accurate model's recipe without its teacher, with or without BiDAF's layers on top:
// ON_TOP=attention_flow allennlp train recipes/joint_trial.jsonnet -s runs/trial, or ON_TOP=linear.
local small = (import '../experiments/small.jsonnet').model;
local on_top = {
  linear: {},
  attention_flow: { body+: { interaction: small.body.interaction }, head+: { output: small.head.output } },
};

(import '../experiments/accurate.jsonnet') + {
  teacher:: null,
  questions:: 15000,
  model+: on_top[std.extVar('ON_TOP')],
  trainer+: { num_epochs: 1, learning_rate_scheduler+: { warmup_steps: 60 } },
}
