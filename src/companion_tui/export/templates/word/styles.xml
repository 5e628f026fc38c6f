<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{# Sizes are in points here. Word wants a style's properties in the order that they have below. #}
{% set size = label.points %}
{% set small = [8.5, [size * 0.52, 11] | min] | max %}
{% macro style(id, points, colour="1F1C18", before=0, after=0, font="Calibri", name="", keep=false, border="", indent="", weight="") -%}
<w:style w:type="paragraph"{% if id not in ("Title", "Subtitle", "Footer") %} w:customStyle="1"{% endif %} w:styleId="{{ id }}"><w:name w:val="{{ name or id }}"/><w:basedOn w:val="Normal"/><w:qFormat/>
<w:pPr>{% if keep %}<w:keepNext/>{% endif %}{% if border %}<w:pBdr><w:top w:val="single" w:sz="{{ border }}" w:space="{{ 8 if id == 'Banner' else 0 }}" w:color="{{ colour }}"/></w:pBdr>{% endif %}<w:spacing w:before="{{ (before * 20) | int }}" w:after="{{ (after * 20) | int }}"{% if id == "Reply" %} w:line="276" w:lineRule="auto"{% endif %}/>{% if indent %}<w:ind w:left="400"{% if indent == "hanging" %} w:hanging="400"{% endif %}/>{% endif %}</w:pPr>
<w:rPr><w:rFonts w:ascii="{{ font }}" w:hAnsi="{{ font }}"/>{% if weight %}<w:b/>{% endif %}{% if weight == "capitals" %}<w:caps/>{% endif %}<w:color w:val="{{ colour }}"/>{% if weight == "capitals" %}<w:spacing w:val="20"/>{% endif %}<w:sz w:val="{{ (points * 2) | round | int }}"/></w:rPr></w:style>
{%- endmacro %}
{% macro character(id, name) -%}
<w:style w:type="character" w:customStyle="1" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/><w:qFormat/><w:rPr>{{ caller() }}</w:rPr></w:style>
{%- endmacro %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>
<w:style w:type="character" w:default="1" w:styleId="DefaultParagraphFont"><w:name w:val="Default Paragraph Font"/><w:semiHidden/></w:style>
{{ style("Banner", small, "1D5C63", border="32", weight="capitals") }}
{{ style("Title", [26, [size * 2, 40] | min] | max, before=18, font="Georgia") }}
{{ style("Subtitle", [size * 0.75, 11] | max, "564F45", before=4) }}
{{ style("Introduction", [size * 0.72, 10.5] | max, before=size * 0.7) }}
{{ style("Question", [size * 0.9, 12] | max, "1D5C63", size * 1.1, size * 0.3, keep=true, weight="bold") }}
{{ style("Speaker", [size * 0.65, 9.5] | max, "564F45", size * 0.4, 3, keep=true, weight="bold") }}
{{ style("Reply", size, after=size * 0.4, font="Georgia") }}
{{ style("Rule", 6, before=size, keep=true, border="6") }}
{{ style("Citation", small, "564F45", after=2, indent="hanging") }}
{{ style("Doubt", small, "A3341F", after=2, indent="hanging") }}
{{ style("Passage", small, after=5, indent="left") }}
{{ style("Notice", small, before=8) }}
{{ style("Key", small, "564F45", before=3) }}
{{ style("Footer", 8, "564F45", name="footer") }}
{% call character("theirs", "Own Words") %}<w:i/><w:shd w:val="clear" w:color="auto" w:fill="F8EDC9"/>{% endcall %}
{% call character("doubted", "In Doubt") %}<w:u w:val="dottedHeavy" w:color="A3341F"/>{% endcall %}
{% call character("cut", "Cut Mark") %}<w:color w:val="564F45"/>{% endcall %}
{% call character("note", "Note Number") %}<w:color w:val="1D5C63"/><w:vertAlign w:val="superscript"/>{% endcall %}
{% call character("book", "Cited Title") %}<w:i/>{% endcall %}
</w:styles>
