"""What programs and configs may rely on. `public_interface.txt` has a line for each that the user docs show."""

import inspect
import json
import re

from allennlp.common import FromParams, Registrable
from allennlp.predictors import Predictor

import bidaf_plugin
import bidaf_plugin.components
from bidaf_plugin import Answerer, Index
from bidaf_plugin.app.cli import make_parser
from bidaf_plugin.app.server.replies import Limits
from bidaf_plugin.app.server.routes import make_app
from bidaf_plugin.components import Body
from tests.helpers import DEV, ROOT, bidaf

ASKED = {"question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902."}
# A part gets these from the part that builds it, and never from a config.
WIRED = "input_dim state_dim feature_dim vocab serialization_dir model model_parameters dataset_reader".split()
WIRED += ["reader", "data_path"]
DOCS = "".join(path.read_text(encoding="utf-8") for path in [*ROOT.glob("docs/*.md"), ROOT / "README.md"])
CODE_IN_DOCS = "\n".join(re.findall(r"(?ms)^```.*?^```|`[^`\n]+`|^    [^\n]+", DOCS))
NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def python_names():
    yield from (f"python {name}" for name in bidaf_plugin.__all__)
    yield from (f"python components.{name}" for name in bidaf_plugin.components.__all__)
    yield from (f"python Answerer.{name}" for name in dir(Answerer.load("fast")) if not name.startswith("_"))
    calls = [Answerer.load, Answerer.answer, Answerer.answer_batch, Answerer.answer_stream, Answerer.__call__]
    calls += [Answerer.ask, Answerer.search, Index.__init__, Index.update, Index.search]
    yield from (f"python Index.{name}" for name in dir(Index()) if not name.startswith("_"))
    for call in [*calls, Predictor.by_name("bidaf-plugin").predict]:
        for position, each in enumerate(inspect.signature(call).parameters.values()):
            place = position if each.kind is each.POSITIONAL_OR_KEYWORD else each.kind.name.lower()
            if each.name != "self":
                yield f"python {call.__name__}: {each.replace(annotation=each.empty)} ({place})"


def flags():
    for command, parser in make_parser()._subparsers._group_actions[0].choices.items():
        yield f"bidaf {command}"
        for action in parser._actions[1:]:
            yield from (f"bidaf {command} {name}" for name in action.option_strings or [action.metavar])


def subclasses(kind):
    return {each for child in kind.__subclasses__() for each in (child, *subclasses(child))}


def config_keys():
    names = {}
    for slot, registered in Registrable._registry.items():
        for name, (part, _) in registered.items():
            names.setdefault(part, []).append(f"{slot.__name__} {name}")
    names[Body.by_name("separate")].append("Body")  # A body without a type.
    for part in subclasses(FromParams):
        # A slot's base class, and a class that only others inherit from, is named by no config.
        if part.__module__.startswith("bidaf_plugin.") and (part in names or not issubclass(part, Registrable)):
            for name in names.get(part, [part.__name__]):
                yield f"config {name}"
                own = (each for each in part.__mro__ if each.__module__.startswith("bidaf_plugin."))
                for parent in filter(lambda each: "__init__" in vars(each), own):
                    parameters = list(inspect.signature(parent.__init__).parameters.values())[1:]
                    named = [each.name for each in parameters if each.kind in NAMED]
                    yield from (f"config {name}: {key}" for key in named if key not in WIRED)
                    if len(named) == len(parameters):
                        break


def experiments():
    for path in ROOT.glob("experiments/**/*sonnet"):
        name = path.relative_to(ROOT).as_posix()
        yield name
        yield from (f"{name}: {key}" for key in re.findall(r"^  (\w+)::", path.read_text(), re.MULTILINE))


def routes():
    app = make_app(Answerer.load("fast"), Limits(1, 1))
    yield from (f"route {min(route.methods)} {route.path}" for route in app.routes if hasattr(route, "methods"))
    asked = app.openapi()["paths"]["/answer"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    yield from (f"question {key}" for key in asked["oneOf"][0]["properties"])


def output_keys(capsys, scratch):
    answerer = Answerer.load("fast")
    full = answerer.answer(ASKED["question"], [ASKED["passage"]], attention=True, full_output=True)
    outputs = {"answer": full, "answers": full["answers"][0], "attention": full["attention"]}
    outputs |= {"weights": full["attention"]["weights"], "error": answerer.answer_batch([{}])[0]}
    outputs["pipeline"] = answerer(ASKED["question"], ASKED["passage"])
    outputs["update"] = (index := Index()).update("fixtures/notes.txt")
    outputs["search"] = index.search(ASKED["question"])[0]
    outputs["evidence"] = {"evidence": answerer.ask("Was the mill built by Ida Marsh?", index)["evidence"]}
    (scratch / "none.json").write_text('{"dev-0-0": ""}')
    for command in (
        ["ask", ASKED["question"], "fixtures/notes.txt", "--json"],
        ["check", DEV, "--json"],
        ["score", DEV, scratch / "none.json"],
        ["export", "fixtures/stored/format_1/bidaf.tar.gz", "--output", scratch / "model.zip"],
    ):
        outputs[command[0]] = json.loads(bidaf(capsys, *command)[1])
    return (f"output of {name}: {key}" for name, output in outputs.items() for key in output)


def is_documented(line):
    """Whether the docs have, as code, the name that the line ends with."""
    last = re.sub(r" \(.*|=.*", "", line).split()[-1]
    name = last.rpartition("/" if "sonnet" in last else ".")[2]
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", CODE_IN_DOCS) is not None


def test_the_interface_is_the_recorded_one(capsys, tmp_path):
    today = {*python_names(), *flags(), *config_keys(), *experiments(), *routes(), *output_keys(capsys, tmp_path)}
    recorded = set((ROOT / "tests/public_interface.txt").read_text().splitlines())
    assert not recorded - today, "users rely on these:\n" + "\n".join(sorted(recorded - today))
    shown = {line for line in today if is_documented(line)}
    (tmp_path / "public_interface.txt").write_text("".join(f"{line}\n" for line in sorted(shown)))
    assert shown == recorded, f"the docs show other names than those recorded; {tmp_path} has today's"


def test_the_docs_name_every_command_flag_and_registered_name():
    names = {line.split()[-1] for line in flags() if line.count(" ") == 1 or "--" in line}
    names |= {line.split()[-1] for line in config_keys() if line.count(" ") == 2 and ":" not in line}
    assert not {name for name in names if not re.search(rf"(?<![\w-]){name}(?![\w-])", DOCS)}
