"""Stored settings as the command that repeats a run, and as the choices that make a check."""

import json
import shlex
import shutil
import subprocess

import pytest

import relctx
from relctx.contexts.runs.commands import quoted, repeating_command
from relctx.contexts.runs.variants import variant_of
from support import write
from warehouses import once

CHOICES = """--derive "late=n > 3" --where "g != 'c'" --relevant '>=2' --features x --seed 4"""


@once
def store_study():
    lines = [f"p{n},{n % 4},{'ab'[n % 2]},{'uvw'[n % 3]},{n},{n},r{n % 5}" for n in range(14)]
    write(".", {"s.csv": "\n".join(["page,grade,g,h,n,x,participant", *lines])})
    relctx.import_judgements("s.csv", features="x", relevant=">=1")


@pytest.mark.parametrize(
    "typed",
    [
        "effects",
        "contexts",
        "impact --by g",
        "effects --by h --interaction g,h --reference h=v --outcome n --fixed participant",
        "effects --by g,h --interaction h,g",
        """effects --by k --derive "k=g || ', ' || g" --order 'k="b, b","a, a"'""",
        f"effects --by g --by late,g --adjust h --outcome grade --resamples 39 {CHOICES}",
        f"contexts --all --study s --model pooled --folds 3 --shuffle-labels {CHOICES}",
        "impact --by g --permutations 19 --repeats 10 --fold-by h",
    ],
)
def test_the_repeating_command_has_the_options_that_were_typed_and_no_others(typed, cli):
    store_study()
    assert cli(*shlex.split(typed), "--jobs", "1").code == 0
    [run] = relctx.query("from runs").itertuples()
    command = repeating_command(run.command, json.loads(run.settings), run.seed)

    def options(line):
        return sorted(shlex.split(part) for part in line.split(" --"))

    assert options(command) == options(f"relctx {typed}")


def test_folding_by_content_is_a_choice_only_where_it_was_not_the_default():
    assert variant_of({"fold_by": "content"}, "a") == ()
    assert variant_of({"fold_by": "auto", "method": 2, "thesis": True}, "a") == ()
    assert variant_of({"fold_by": "content", "method": 2}, "a") == ("--fold-by content",)


def test_a_choice_for_one_context_makes_no_check_of_another():
    derive = [["old", "age > 60"], ["kind", "if(old, 'x', 'y')"], ["slow", "dwell > 9"]]
    settings = {"derive": derive, "reference": {"phase": "1"}, "interaction": ["kind,phase"]}
    assert variant_of(settings, "task") == variant_of(settings, "task,phase") == ()
    assert variant_of(settings, "task*phase") == ("--reference phase=1",)
    assert variant_of(settings, "phase") == ("--reference phase=1",)
    assert variant_of(settings, "kind") == (
        "--derive \"kind=if(old, 'x', 'y')\"",
        "--derive 'old=age > 60'",
    )
    assert "--derive 'slow=dwell > 9'" in variant_of(settings | {"where": "not SLOW"}, "task")


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
@pytest.mark.parametrize("text", ["a != 'b'", "a = '$HOME'", "a = '`x`\\'", "\"a b\" = 'c'"])
def test_users_text_stays_text_in_a_shell(text):
    printed = subprocess.run(["sh", "-c", f"printf %s {quoted(text)}"], capture_output=True)
    assert printed.stdout.decode() == text
