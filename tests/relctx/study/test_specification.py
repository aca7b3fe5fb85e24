import inspect
import json
import subprocess
import sys

import pytest

import relctx
from relctx.study import specification
from support import PROJECT

OF_THE_MACHINE = {"db", "jobs", "scheduler", "chromium", "show"}
SPELLED_AS_FLAGS = {"path": "files", "columns": "column"}
TABLES = {
    specification.Judgements: relctx.import_judgements,
    specification.Pages: relctx.extract_pages,
    specification.Exploration: relctx.context_effects,
    specification.Gains: relctx.context_gains,
    specification.Impact: relctx.context_impact,
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_has_each_option_of_its_command_with_the_same_default(table):
    names = SPELLED_AS_FLAGS | ({"features": "feature"} if "feature" in table.model_fields else {})
    for name, parameter in inspect.signature(TABLES[table]).parameters.items():
        if name not in OF_THE_MACHINE:
            field = table.model_fields[names.get(name, name)]
            if name == "seed":
                field = specification.Specification.model_fields[name]
            assert field.is_required() or (field.default or None) == (parameter.default or None)


def test_the_published_schema_is_current(cli):
    """If it is not, run `python -m scripts.write_study_schema`."""
    published = json.loads((PROJECT / "docs/study.schema.json").read_text("utf-8"))
    assert published == json.loads(cli("init", "--schema").out)
    assert "trend" in published["$defs"]["Hypothesis"]["properties"]["question"]["enum"]


def test_the_manual_names_every_key():
    manual = (PROJECT / "docs/study-file.md").read_text("utf-8")
    schema = json.loads(specification.json_schema())
    keys = {key for table in (schema, *schema["$defs"].values()) for key in table["properties"]}
    assert sorted(key for key in keys if f"`{key}`" not in manual and f"[{key}" not in manual) == []


def test_other_commands_load_nothing_for_study_files():
    code = (
        "import sys; from relctx.cli.app import app_for; app_for([]);"
        "print({'pydantic', 'relctx.study'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
