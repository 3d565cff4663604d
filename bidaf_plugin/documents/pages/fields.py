"""The values of a PDF's form fields, and the text that was typed onto its pages."""

import ctypes
from collections.abc import Iterator
from typing import Any

from bidaf_plugin.documents.pages.glyphs import turned
from bidaf_plugin.documents.pages.layout import Fragment


def filled_in(page: Any, form: Any, direction: int, printed: list[Fragment]) -> Iterator[Fragment]:
    """Each on the line of its label."""
    from pypdfium2 import raw

    box = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            value = _annotation_text(annotation, form)
            raw.FPDFAnnot_GetRect(annotation, box)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
        if not value.strip():
            continue
        across, down = sorted((box.left, box.right)), sorted((box.bottom, box.top))
        left, top, right, bottom = turned(direction, across[0], down[0], across[1], down[1])
        beside = [each for each in printed if top <= each.baseline <= bottom + 0.3 * each.size]
        label = min(beside, key=lambda each: abs(each.right - left) + each.baseline - top, default=None)
        baseline, size = (label.baseline, label.size) if label else (min(bottom, top + 12), 10.0)
        yield Fragment(value, left, min(right, left + 0.6 * size * len(value)), baseline, size, is_field=True)


def _annotation_text(annotation: Any, form: Any) -> str:
    from pypdfium2 import raw

    def string(getter: Any, *arguments: Any) -> str:
        buffer = ctypes.create_string_buffer(length := getter(*arguments, None, 0))
        getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), length)
        return buffer.raw[:-2].decode("utf-16-le", "replace")

    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
        return ""
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET or not form:
        return ""
    field = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if field in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☑" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    has_text = field in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
    if not has_text or is_password:
        return ""
    # A choice's value may be a code for the option that is shown.
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
    chosen = (each for each in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, each))
    labels = ", ".join(string(raw.FPDFAnnot_GetOptionLabel, form, annotation, each) for each in chosen)
    return labels or string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
