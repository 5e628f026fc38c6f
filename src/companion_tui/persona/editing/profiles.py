"""Changing who a persona is, and its moments, from what the curator typed."""

import re

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, one_line, slug, unused_id
from companion_tui.dates.typed import parse_anchor, parse_date, read_typed
from companion_tui.persona.profile import LONGEST_POST, Moment, Profile


def with_identity(profile: Profile, name: str, born: str, died: str, aliases: str) -> Profile:
    """`aliases` are separated by commas, or by semicolons if any of them holds a comma."""
    names = (one_line(clean(alias)) for alias in aliases.split(";" if ";" in aliases else ","))
    new = profile.but(
        name=one_line(clean(name)),
        born=parse_date(born) if born.strip() else None,
        died=parse_date(died) if died.strip() else None,
        aliases=list(dict.fromkeys(filter(None, names))),
    )
    if not new.name:
        raise InputError("The name is empty.", "Give the person's name.")
    if new.born and new.died and new.born.earliest > new.died.latest:
        raise InputError("The birth is later than the death.", "Check the two dates.")
    return new


def aliases_as_typed(profile: Profile) -> str:
    has_commas = any("," in alias for alias in profile.aliases)
    return "; ".join(profile.aliases) + ";" if has_commas else ", ".join(profile.aliases)


def with_post_days(profile: Profile, typed: str) -> Profile:
    """`10`, `10 days` or `3 weeks`. Nothing means that a letter is known once it is written."""
    match = re.fullmatch(r"(?i)([0-9]{1,5}) *(?:days?|(weeks?))?", typed.strip() or "0")
    if not match or (days := int(match[1]) * (7 if match[2] else 1)) > LONGEST_POST:
        raise InputError(
            f"“{one_line(typed, 40)}” is not a delay of up to ten years.",
            "Type a number of days, such as 10, or 3 weeks.",
        )
    return profile.but(post_days=days)


def with_usual_anchor(profile: Profile, when: str) -> Profile:
    when = when.strip()
    titled = next((m for m in profile.moments if m.title.casefold() == when.casefold()), None)
    if when and not (titled or profile.moment(when)):
        parse_anchor(when, (profile.born, profile.died))
    return profile.but(default_anchor=titled.id if titled else when)


def with_moment(
    profile: Profile,
    old: Moment | None,
    *,
    title: str,
    anchor: str,
    since: str = "",
    setting: str = "",
    questions: str = "",
) -> Profile:
    """Add a moment, or change `old`, which keeps its id so that transcripts still name it."""
    life, title = (profile.born, profile.died), one_line(clean(title))
    if not title:
        raise InputError("The title is empty.", "Give the moment a few words.")
    parse_anchor(anchor, life)
    day, first = parse_date(anchor, life), parse_date(since, life) if since.strip() else None
    if first and first.earliest > day.latest:
        raise InputError("The moment begins after its anchor.", "Check the two dates.")
    key = slug(title, 32) or "moment"
    if read_typed(key).date:  # `--at 1943` must go on meaning the date
        key = f"moment-{key}"
    key = unused_id(key, {moment.id.casefold() for moment in profile.moments})
    moment = (old or Moment(id=key, title=title, anchor=day)).but(
        title=title,
        anchor=day,
        since=first,
        setting=clean(setting).strip(),
        questions=[one_line(line) for line in re.findall(r".*\S.*", clean(questions))],
    )
    others = [other for other in profile.moments if other.id != moment.id]
    return profile.but(moments=sorted([*others, moment], key=lambda each: each.anchor.latest))


def without_moment(profile: Profile, moment: Moment) -> Profile:
    is_usual = profile.moment(profile.default_anchor) == moment
    return profile.but(
        moments=[other for other in profile.moments if other.id != moment.id],
        default_anchor="" if is_usual else profile.default_anchor,
    )
