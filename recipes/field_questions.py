"""Invented tables, lists and forms, with questions made by rule. The readers' training data has only prose."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from bidaf_plugin.corpora.example import Example, Label
from bidaf_plugin.text.scoring import span_scorer


class Wording(NamedTuple):
    """`columns` have the questions for each heading. Those that start with # hold numbers, and the others people."""

    things: list[str]
    names: list[str]
    people: list[str]
    columns: dict[str, list[str]]
    label: str


ENGLISH = Wording(
    ["Boat", "Depot", "Course", "Plan", "Site"],
    "Alder Birch Cobalt Dunmore Egret Fallow Garnet Harrow Ingle Juniper Kelso Linden".split(),
    ["Ana Voss", "Ben Okafor", "Cara Lind", "Dev Patel", "Eli Brandt", "Fay Moreno", "Gus Holm", "Hana Sato"],
    {
        "Manager": ["Who is the manager of {}?", "Who manages {}?", "{} manager"],
        "Contact": ["Who is the contact for {}?", "Who do I contact about {}?"],
        "#Price": ["What is the price of {}?", "How much does {} cost?", "price of {}"],
        "#Seats": ["How many seats does {} have?", "How many seats are there in {}?"],
        "#Extension": ["What is the extension for {}?", "Which extension does {} have?"],
        "#Weight": ["What is the weight of {}?", "How much does {} weigh?"],
        "#Room": ["Which room is {} in?", "What is the room number of {}?"],
    },
    "{}: {}",
)
CHINESE = Wording(
    ["名称", "项目", "站点"],
    "青松 白云 红叶 长河 东湖 南山 西岭 北塔 金沙 银杏 碧海 丹枫".split(),
    "赵明 钱芳 孙伟 李静 周强 吴敏 郑磊 冯雪".split(),
    {
        "负责人": ["{}的负责人是谁？", "谁负责{}？"],
        "联系人": ["{}的联系人是谁？", "{}找谁联系？"],
        "#价格": ["{}的价格是多少？", "{}多少钱？"],
        "#座位": ["{}有多少个座位？"],
        "#分机": ["{}的分机是多少？"],
        "#重量": ["{}的重量是多少？", "{}有多重？"],
    },
    "{}：{}",
)


def field_questions(wording: Wording, chance: random.Random) -> Iterator[Example]:
    """Without end. The passages are Markdown. Three in ten ask for a row or a column that is not there."""
    while True:
        codes = [f"{letter}-{number}" for letter in chance.choice("ABKPT") for number in range(100, 400, 10)]
        absent_name, *names = chance.sample(chance.choice([wording.names, codes]), chance.randint(3, 9))
        absent_column, *columns = chance.sample(list(wording.columns), chance.randint(3, 5))
        values = {
            (name, column): str(chance.randrange(2, 900)) if column[0] == "#" else chance.choice(wording.people)
            for name in names
            for column in columns
        }
        headings = [each.lstrip("#") for each in columns]
        if (layout := chance.choice(["table", "table", "- ", ""])) == "table":
            rows = [[chance.choice(wording.things), *headings], ["---"] * (len(columns) + 1)]
            rows += [[name, *(values[name, column] for column in columns)] for name in names]
            text = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        else:
            names = names[:2]
            lines = {name: map(wording.label.format, headings, [values[name, c] for c in columns]) for name in names}
            text = "\n\n".join(f"# {name}\n\n" + "\n\n".join(layout + each for each in lines[name]) for name in names)
        luck = chance.random()
        name = absent_name if luck < 0.2 else chance.choice(names)
        column = absent_column if luck > 0.9 else chance.choice(columns)
        labels = (Label(values[name, column], None),) if (name, column) in values else ()
        question = chance.choice(wording.columns[column]).format(name)
        yield Example("field", question, text, labels, span_scorer(question, False), "invented")
