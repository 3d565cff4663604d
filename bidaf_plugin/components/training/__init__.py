"""Parts for AllenNLP's trainer."""

from bidaf_plugin.components.training import cpu_time, memory, moving_average, muon, teacher, vector_cache  # noqa: F401
