from bidaf_plugin.corpora.formats import read_examples
from fixtures.generate import squad_files
from fixtures.other_tasks import other_files
from tests.helpers import DEV, ROOT


def test_the_fixtures_are_what_their_generator_writes():
    for name, text in (squad_files() | other_files()).items():
        assert (ROOT / "fixtures" / name).read_text(encoding="utf-8") == text


def test_held_out_names_cannot_be_remembered():
    training_words = {
        word.strip(".,") for each in read_examples("fixtures/squad/train.json") for word in each.passage.split()
    }
    surnames = {each.labels[0].text.split()[1] for each in read_examples(DEV) if "who" in each.question.lower()}
    assert len(surnames) > 20 and not surnames & training_words
