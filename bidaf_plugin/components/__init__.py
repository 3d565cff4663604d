"""All that plugs into AllenNLP. Importing this package registers it."""

from importlib import import_module
from pkgutil import iter_modules

from bidaf_plugin import nn
from bidaf_plugin.components import dataset_readers, models, predictors, training
from bidaf_plugin.components.plain_errors import show_cut_archives_plainly

# A config can name any part that a module in these folders registers, so a new part is one new file.
for _package in (nn, dataset_readers, models, predictors, training):
    for _module in iter_modules(_package.__path__, f"{_package.__name__}."):
        import_module(_module.name)
show_cut_archives_plainly()
