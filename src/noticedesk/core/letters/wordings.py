"""All that a template can say, as text to search."""

from noticedesk.core.catalog import KINDS, Field
from noticedesk.core.letter import PARAGRAPH_BREAK, Template
from noticedesk.core.letters.rendering import render
from noticedesk.core.letters.samples import codes_of, sample_values, trial_values
from noticedesk.core.letters.template_file import NO_LAST4
from noticedesk.core.values import Document, DocumentKinds


def wordings_of(template: Template, platform: str) -> str:
    """Each different paragraph of its letters once: for every code and document, corrected, repeated or grouped."""
    samples = [*trial_values(template), *(sample_values(template, code) for code in codes_of(template))]
    samples.append(sample_values(template) | {Field.DOCUMENTS: DocumentKinds(frozenset(Document))})
    drafts = [render(template.as_correction(), values, platform, NO_LAST4) for values in samples]
    if KINDS[template.kind].outcomes:
        drafts.append(render(template.as_reminder(), sample_values(template), platform))
    parts = [part for draft in drafts for part in (draft.subject, *draft.body.split(PARAGRAPH_BREAK))]
    parts += (text.format(count=2, number=1, subject="") for text in template.phrasebook.group_sentences().values())
    return PARAGRAPH_BREAK.join(dict.fromkeys(parts))
