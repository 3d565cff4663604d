"""All that plugs into AllenNLP. Importing this package registers it.

The names below are the base classes and types for a part of your own. docs/contributing.md has an example.
"""

from importlib import import_module
from pkgutil import walk_packages

from bidaf_plugin import nn
from bidaf_plugin.components import data, models, predictors, training
from bidaf_plugin.components.commands import guard_commands
from bidaf_plugin.nn.bodies.body import Body
from bidaf_plugin.nn.concatenation import dense
from bidaf_plugin.nn.embedding.character_cnn import CharacterEncoder
from bidaf_plugin.nn.embedding.embedder import Embedder
from bidaf_plugin.nn.embedding.texts import Texts
from bidaf_plugin.nn.encoders.encoder import Encoder
from bidaf_plugin.nn.interaction.directions import Direction
from bidaf_plugin.nn.interaction.fusion import Fusion
from bidaf_plugin.nn.interaction.interaction import Interaction, PassageStates
from bidaf_plugin.nn.interaction.similarity import Similarity
from bidaf_plugin.nn.outputs.head import Head
from bidaf_plugin.nn.outputs.span_output import SpanOutput

__all__ = [
    "Body",
    "CharacterEncoder",
    "Direction",
    "Embedder",
    "Encoder",
    "Fusion",
    "Head",
    "Interaction",
    "PassageStates",
    "Similarity",
    "SpanOutput",
    "Texts",
    "dense",
]

# A config can name any part that a module in these packages registers, so a new part is one new file.
for _package in (nn, data, models, predictors, training):
    for _module in walk_packages(_package.__path__, f"{_package.__name__}."):
        import_module(_module.name)
guard_commands()
