"""The recipes of docs/formats.md, run on synthetic files in each tool's form."""

import json
import re
import shlex

import pytest

import relctx
from saving import json_lines, zipped
from support import PROJECT, rows, shared, write

A, B = "http://s.example/a", "http://s.example/b"


def annotation(user, *choices):
    results = [
        {"from_name": "relevance", "to_name": "text", "value": {"choices": [choice]}}
        for choice in choices
    ]
    return {"id": 7, "completed_by": user, "was_cancelled": not choices, "result": results}


def responses(page, *given):
    users, values, statuses = zip(*given, strict=True)
    return {
        "id": page,
        "label.responses": values,
        "label.responses.users": users,
        "label.responses.status": statuses,
    }


LABEL_STUDIO = [
    {"data": {"url": A}, "annotations": [annotation(1, "Relevant"), annotation(2, "Other")]},
    {"data": {"url": B}, "annotations": [annotation(1, "Other"), annotation(3)]},
    {"data": {"url": B}, "annotations": []},
]
ARGILLA = [
    responses("doc1", ("1", "relevant", "submitted"), ("2", "other", "submitted")),
    responses("doc2", ("1", "other", "submitted")),
    responses("doc3", ("2", "relevant", "draft")),
]
FILES = {
    "Label Studio": {"label-studio.json": json.dumps(LABEL_STUDIO)},
    "Argilla": {"argilla.json": json.dumps(ARGILLA)},
    "doccano": {
        "doccano.zip": zipped(
            {
                f"{user}.jsonl": json_lines(
                    {"url": url, "label": label} for url, label in zip((A, B), labels, strict=True)
                )
                for user, labels in {1: [["Relevant"], ["Other"]], 2: [["Other"], []]}.items()
            }
        )
    },
    "jsPsych": {
        "jspsych.csv": "trial_type,subject,page,response,question_order\n"
        "html-keyboard-response,1,,f,\n"
        'survey-likert,1,doc1,"{""relevance"":2,""trust"":0}","[0,1]"\n'
        'survey-likert,2,doc1,"{""relevance"":1,""trust"":3}","[1,0]"\n'
        'survey-likert,1,doc2,"{""relevance"":0,""trust"":3}","[0,1]"\n'
    },
    "Gorilla": {
        "gorilla.csv": "Event Index,Participant Private ID,Zone Type,Response,page\n"
        "1,1,timelimit_screen,TIMEOUT,doc1\n2,1,response_button_text,yes,doc1\n"
        "3,1,response_button_text,no,doc2\n1,2,response_button_text,no,doc1\nEND OF FILE\n"
    },
    "PsychoPy": {
        "data/1_study.csv": "page,key_resp.keys,participant,\n,,1,\ndoc1,y,1,\ndoc2,n,1,\n",
        "data/1_study.log": "0.1 \tEXP \tCreated window\n",
        "data/1_study.psydat": b"\x80\x04\x00\x00\x00\x00\x00\x00",
        "data/2_study.csv": "page,key_resp.keys,participant,\n,,2,\ndoc1,n,2,\n",
        "data/3_study.csv": "participant,\n3,\n",
    },
    "Mechanical Turk": {
        "batch.csv": "WorkerId,AssignmentStatus,Input.topic,Input.url,Answer.relevant,Approve\n"
        f"1,Approved,t,{A},yes\n2,Submitted,t,{A},no\n3,Rejected,t,{A},yes\n1,Approved,t,{B},no\n"
    },
    "LimeSurvey": {
        "limesurvey.csv": '\ufeff"id";"submitdate";"rel[doc1]";"rel[doc2]"\r\n'
        '"1";"2025-03-04 10:00:00";"3";"1"\r\n"2";"2025-03-04 11:00:00";"2";""\r\n'
        '"3";"";"4";""\r\n\r\n'
    },
    "Qualtrics": {
        "qualtrics.csv": "ResponseId,DistributionChannel,doc1,doc2\n"
        "Response ID,Distribution Channel,Is it relevant?,And this?\n"
        '"{""ImportId"":""_recordId""}",{},{},{}\n'
        "R_0,preview,Yes,Yes\nR_1,anonymous,Yes,No\nR_2,anonymous,No,\n"
    },
    "A folder of models' qrels": {
        "qrels/1_basic.txt": "7 0 doc1 3\n7 0 doc2 1\n",
        "qrels/2_basic.txt": "7 0 doc1 0\n",
    },
}
MANUAL = (PROJECT / "docs/formats.md").read_text("utf-8").replace("\\\n", " ")
RECIPES = dict(re.findall(r"^### (.*?)\n.*?```sh\n(.*?)```", MANUAL, re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("tool", RECIPES | FILES)
def test_each_recipe_gives_the_same_three_judgements(tool, cli):
    write(".", FILES[tool])
    result = cli(*shlex.split(RECIPES[tool])[1:])
    assert result.code == 0, result.err
    found = rows(relctx.query("select participant, page, relevant from judgements order by 1, 2"))
    first, second = sorted({page for _, page, _ in found})
    assert (first, second) in [("doc1", "doc2"), (A, B)]
    assert [(user[-1], *rest) for user, *rest in found] == [
        ("1", first, True),
        ("1", second, False),
        ("2", first, False),
    ]


def test_the_qrels_of_five_judges_are_read_from_among_other_files():
    folder = shared("data/dl21")
    relctx.import_judgements(folder, name_pattern="qrels/{judge}.txt", relevant=">=2")
    counts = dict(rows(relctx.query("select participant, count(*) from judgements group by 1")))
    files = (folder / "qrels").iterdir()
    assert counts == {file.stem: len(file.read_text().splitlines()) for file in files}
