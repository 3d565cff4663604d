import json
import subprocess
import sys
from itertools import islice
from pathlib import Path
from unittest import mock

import _jsonnet
import pytest
import torch
from allennlp.commands import main
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.data.batch import Batch
from allennlp.models import Model
from hypothesis import strategies as st

from bidaf_plugin import Answerer
from bidaf_plugin.app import cli
from bidaf_plugin.components.data.query import Query, Target
from bidaf_plugin.corpora.example import Example, Label
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.readers.retrievers import Bm25Retriever
from bidaf_plugin.tasks.question import Question
from bidaf_plugin.text.scoring import score_squad1
from bidaf_plugin.text.tokens import is_blank, tokenize
from bidaf_plugin.text.windows import Window, Windowing

ROOT = Path(__file__).resolve().parent.parent
DEV = str(ROOT / "fixtures/squad/dev.json")
TINY = {"dataset_reader.max_instances": 70, "trainer.num_epochs": 1}
_ANY_CHARACTER = st.characters() | st.sampled_from("a 🎉\ud83d北\r\n")
ANY_TEXT = st.text(_ANY_CHARACTER, max_size=40).filter(lambda text: not is_blank(text))
OTHER_EXPERIMENTS = ("accurate", "accurate_stage_2", "accurate_stage_3", "accurate_stage_4", "finetune")
OTHER_EXPERIMENTS += ("chinese", "chinese_cmrc", "chinese_joint", "chinese_joint_stage_2")
OTHER_EXPERIMENTS += ("babi", "babi_decoder", "choice", "cloze", "cloze_chinese", "cloze_pretrained", "distributed")
# The papers' span models.
EXPERIMENTS = sorted(
    path.relative_to(ROOT / "experiments").with_suffix("").as_posix()
    for path in ROOT.glob("experiments/**/*.jsonnet")
    if "_squad" not in path.name and path.stem not in OTHER_EXPERIMENTS
)


def allennlp(*arguments):
    """The real command line, in this process, which saves its start-up."""
    with mock.patch.object(sys, "argv", ["allennlp", *map(str, arguments)]):
        main()


def executable(*arguments):
    command = [Path(sys.executable).with_name("allennlp"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def bidaf(capsys, *arguments):
    """The `bidaf` command's status, standard output and standard error."""
    capsys.readouterr()
    status = cli.main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def train(experiment, folder, overrides, *flags):
    allennlp("train", ROOT / f"experiments/{experiment}.jsonnet", "-s", folder, "-o", json.dumps(overrides), *flags)
    return folder / "model.tar.gz"


def finetune(folder, settings, overrides):
    """`settings` are the hidden fields, which overrides cannot reach."""
    (file := folder.with_suffix(".json")).write_text(json.dumps(config("finetune", settings)))
    allennlp("train", file, "-s", folder, "-o", json.dumps(overrides))
    return folder / "model.tar.gz"


def config(experiment, override="{}"):
    path = json.dumps(str(ROOT / f"experiments/{experiment}.jsonnet"))
    return json.loads(_jsonnet.evaluate_snippet("test", f"(import {path}) + {override}"))


def query(question, *passages, target=None, top_k=1):
    tokens = tuple(Window.of(tokenize(passage), index) for index, passage in enumerate(passages))
    example = None
    if target is not None:
        row, first, last = target
        label = Label(passages[row][tokens[row].starts[first] : tokens[row].ends[last]], None)
        example = Example("id", question, passages[row], (label,), score_squad1, "test")
    asked, targets = (tokenize(question),) * len(tokens), (Target(*target),) if target else ()
    return Query(Question(question, passages, top_k=top_k), asked, tokens, example, bool(targets), targets)


# Unequal lengths, a shared passage, one-token texts, and a word longer than the character CNN reads.
QUERIES = [
    query("Who built the mill?", "Ida Marsh built the mill in 1902.", target=(0, 0, 1)),
    query("When?", "Ida Marsh built the mill in 1902.", target=(0, 6, 6)),
    query("Day", "Tuesday", target=(0, 0, 0)),
    query("小明住在哪里？", "A disproportionately 北京 dam", target=(0, 1, 3)),
]


def batch(queries, vocab):
    instances = Batch([each.as_instance() for each in queries])
    instances.index_instances(vocab)
    return instances.as_tensor_dict()


def small_model(experiment, override="{}"):
    """The experiment's model at d = 4, in double precision, with every weight random so that none can hide a fault."""
    torch.manual_seed(0)
    vocab = Vocabulary.from_instances([each.as_instance() for each in QUERIES])
    params = Params(config(experiment, f"{{d:: 4, dropout:: 0}} + {override}")["model"])
    model = Model.from_params(params, vocab=vocab).double().eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return model


def write_squad(path, *paragraphs, version="1.1"):
    """Each paragraph is (context, question record, ...)."""
    listed = [{"context": context, "qas": list(records)} for context, *records in paragraphs]
    path.write_text(json.dumps({"version": version, "data": [{"paragraphs": listed}]}), encoding="utf-8")
    return path


def record(question_id, question, *answers):
    listed = [{"text": text, "answer_start": start} for text, start in answers]
    return {"id": question_id, "question": question, "answers": listed}


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def write_pdf(path, *pages):
    """A page for each text, or a blank one for None, as a scan is to a reader of text."""
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with rc_context({"pdf.use14corefonts": True, "font.weight": "medium"}), PdfPages(path) as pdf:
        for text in pages:
            figure = Figure()
            figure.text(0.05, 0.5, text or "")
            pdf.savefig(figure)
    return path


def quick_on_fixtures(**more):
    """Overrides that run a config of the quick recipe offline, for three short epochs."""
    return {
        "train_data_path": "fixtures/squad/train.json",
        "validation_data_path": DEV,
        "vocabulary": {},
        "model.body.embedder.words.pretrained_file": None,
        "dataset_reader.max_instances": 24,
        "validation_dataset_reader.max_instances": 6,
        "data_loader.batch_sampler.batch_size": 6,
        "data_loader.tokens": [10, 20],
        "trainer.num_epochs": 3,
        "trainer.learning_rate_scheduler.warmup_steps": 2,
        **more,
    }


def retrieved(question, passages, **windowing):
    return Bm25Retriever(Windowing(**windowing)).retrieve(question, passages)


def tiny_bert(folder, **sizes):
    """A small random BERT, saved as transformers publishes one."""
    from safetensors.torch import save_file
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    folder.mkdir(exist_ok=True)
    pieces = "[PAD] [UNK] [CLS] [SEP] the mill ##s of zo ##e ' s , town a b [MASK]".split()
    (folder / "vocab.txt").write_text("\n".join(pieces))
    sizes = {"hidden_size": 48, "num_attention_heads": 4, "intermediate_size": 192, "num_hidden_layers": 3} | sizes
    bert = BertModel(BertConfig(vocab_size=len(pieces), initializer_range=0.1, **sizes))
    bert.save_pretrained(folder)
    if not (weights := folder / "model.safetensors").exists():  # An older transformers writes only a pickle.
        save_file({name: each.contiguous() for name, each in bert.state_dict().items()}, weights, {"format": "pt"})
    return folder


def assert_export_agrees(archive, folder, capsys, data=DEV):
    """The archive's export gives the same answers to a data file's first questions. Returns its path."""
    status, _, error = bidaf(capsys, "export", archive, "--output", folder / "model.onnx.zip")
    assert status == 0, error
    questions = [record for _, record in islice(read_questions(data), 12)]
    exported, archived = (Answerer.load(each).answer_batch(questions) for each in (folder / "model.onnx.zip", archive))
    for one, other in zip(exported, archived, strict=True):
        assert one.keys() == other.keys() and one["score"] == pytest.approx(other["score"], rel=2e-3)
        assert all(one[key] == other[key] for key in ("answer", "start", "end"))
    return folder / "model.onnx.zip"
