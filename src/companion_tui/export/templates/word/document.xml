<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% macro run(text, style="", is_italic=false) -%}
<w:r><w:rPr>{% if style %}<w:rStyle w:val="{{ style }}"/>{% endif %}{% if is_italic %}<w:i/>{% endif %}</w:rPr>
{%- for line in text.split("\n") %}{% if not loop.first %}<w:br/>{% endif %}<w:t xml:space="preserve">{{ line }}</w:t>{% endfor %}</w:r>
{%- endmacro %}
{% macro paragraph(style) -%}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/></w:pPr>{{ caller() }}</w:p>
{%- endmacro %}
{% macro plain(style, text) %}{% if text %}{% call paragraph(style) %}{{ run(text) }}{% endcall %}{% endif %}{% endmacro %}
{% macro pieces(style, all) -%}
{% call paragraph(style) %}{% for piece in all %}{{ run(piece.text, piece.style, piece.is_italic) }}{% endfor %}{% endcall %}
{%- endmacro %}
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<w:body>
{{ plain("Banner", label.banner) }}
{{ plain("Title", label.title) }}
{{ plain("Subtitle", label.subtitle) }}
{% for text in label.introduction %}{{ plain("Introduction", text) }}{% endfor %}
{% for exchange in label.exchanges %}
{{ plain("Question", exchange.question) }}
{{ plain("Speaker", exchange.speaker) }}
{% for all in exchange.paragraphs %}{{ pieces("Reply", all) }}{% endfor %}
{% endfor %}
{% call paragraph("Rule") %}{% endcall %}
{% for note in label.footnotes %}
{% call paragraph("Doubt" if note.is_doubt else "Citation") %}{{ run(note.number ~ ".") }}<w:r><w:tab/></w:r>{{ run(note.cited.before) }}{{ run(note.cited.title, "book") }}{{ run(note.cited.after) }}{% endcall %}
{% for passage in note.passages %}{{ plain("Passage", passage) }}{% endfor %}
{% endfor %}
{{ plain("Notice", label.notice) }}
{% if label.key %}{{ pieces("Key", label.key) }}{% endif %}
{{ plain("Key", label.rights and "Rights in the papers: " ~ label.rights) }}
<w:sectPr>
<w:footerReference w:type="default" r:id="rId2"/>
<w:pgSz w:w="11906" w:h="16838"/>
<w:pgMar w:top="1020" w:right="1247" w:bottom="1134" w:left="1247" w:header="567" w:footer="567" w:gutter="0"/>
</w:sectPr>
</w:body>
</w:document>
