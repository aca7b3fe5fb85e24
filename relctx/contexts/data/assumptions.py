"""What an analysis has to assume about a study. The commands and the report use the same words."""

from relctx_warehouse.judgements import Study

_RISK = "If one person made several of them, a result can look more certain than it is."


def participants_note(study: Study) -> str | None:
    """Say that some or all judgements have no participant. None if each has one."""
    participants = study.judged["participant"]
    unknown = int(participants.isna().sum())
    if not unknown:
        return None
    if unknown == len(participants):
        return (
            "No participants are known, so the judgements are assumed to come from different "
            f"people. {_RISK} Name the column with `relctx import --column participant=NAME`."
        )
    return (
        f"No participant is known for {unknown:,} of {len(participants):,} judgements, so those "
        f"are assumed to come from different people. {_RISK} Fill in the empty cells, and import "
        "the study again."
    )
