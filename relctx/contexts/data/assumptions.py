"""Whom a result holds for if participants are unknown. Commands and the report use these words."""

from relctx_warehouse.judgements import Study


def participants_note(study: Study) -> str | None:
    """Say that some or all judgements have no participant. None if each has one."""
    participants = study.judged["participant"]
    unknown = int(participants.isna().sum())
    if not unknown:
        return None
    if unknown == len(participants):
        return "No participants are known, so the result holds only for the people who judged."
    return (
        f"No participant is known for {unknown:,} of {len(participants):,} judgements, so those "
        "are taken to be one person's."
    )
