"""Numbers, units, dates and times, rewritten so that each value has one spelling."""

import re
from decimal import Decimal

from text_to_num import alpha2digit

QUANTITY = r"#[a-z]*=[-~\w.:/]*\w"
"""A value as `mark_quantities` writes it: `#`, its kind, `=` and its amount.

A value with a unit ends in `~` and the number before it was converted.
"""

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])} | {"sept": 9}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"bn": 10**9, "trillion": 10**12}
_KINDS = {
    "duration": {
        "ms millisecond": "0.001",
        "sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "day": "86400",
        "week": "604800",
        "month": "2628000",
        "yr year": "31536000",
    },
    "length": {
        "mm millimeter millimetre": "0.001",
        "cm centimeter centimetre": "0.01",
        "m meter metre": "1",
        "km kilometer kilometre": "1000",
        "inch inche": "0.0254",
        "ft foot feet": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "mass": {"mcg microgram": "1e-6", "mg milligram": "0.001", "g gram": "1", "kg kilo kilogram": "1000"}
    | {"oz ounce": "28.349523125", "lb": "453.59237"},
    "volume": {"ml milliliter millilitre": "0.001", "l liter litre": "1", "gallon": "3.785411784"},
    "bytes": {"kb kilobyte": "1e3", "mb megabyte": "1e6", "gb gigabyte": "1e9", "tb terabyte": "1e12"},
    "percent": {"% percent": "1"},
    "dollars": {"$ usd dollar": "1", "cent": "0.01"},
    "euros": {"eur euro": "1"},
    "pounds": {"gbp pound": "1"},
    "celsius": {"degc celsius": "1"},
    "fahrenheit": {"degf fahrenheit": "1"},
}
_UNITS = {
    name + plural: (kind, Decimal(size))
    for kind, units in _KINDS.items()
    for names, size in units.items()
    for name in names.split()
    for plural in (("", "s") if len(name) > 1 else ("",))
}
_ROMAN = "II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX XXI XXII XXIII".split()  # noqa: SIM905

# Words that `alpha2digit` would misread.
_NOT_A_NUMBER = re.compile(
    r"\b((?:no|the|this|that|which|any) one\b(?![ -](?:hundred|thousand))|one (?:of|another)\b|(?<=one )second\b|"
    r"(?:per|a) second\b|(?:first|second|third)(?=, )|o\b|oh\b)",
    re.I,
)
_SCALE_AFTER_DIGITS = re.compile(rf"(?<=\d) (?=(?:{'|'.join(_SCALES)})\b)", re.I)
_LARGE_SCALE = re.compile(r"(?<=\d) (1(?:000){2,4})\b")
_ONE = re.compile(r"\ban? (?=(?:dozen|hundred|thousand|million|billion|hour|week|month|year)\b)", re.I)
_TIMES = re.compile(r"\b(?:twice|thrice|once(?= (?:a|per|every|daily)\b|\W?$))\b", re.I)
_SPOKEN_YEAR = re.compile(r"\b(eighteen|nineteen|twenty)[ -]((?:\w+ty(?:[ -]\w+)?|\w+teen|ten|eleven|twelve))\b", re.I)
_MONTH = "|".join(name.title() for name in _MONTH_NUMBERS) + "|" + "|".join(MONTHS)
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_DATE = re.compile(rf"\b(?:{_DAY} (?:of )?(?!may\b)({_MONTH})|(?!may\b)({_MONTH})\.? (?:the )?{_DAY}(?!:\d))\b")
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")
_NUMERIC_DATE = re.compile(r"(?<![\w=./-])(\d\d?)([-./])(\d\d?)\2(\d{4})\b")
_HALF = re.compile(r"(\d) (?:and a half|1/2)\b")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])\d{1,3}(?:\.\d{3}){0,4},\d\d?(?![\d,])")
_TIME = re.compile(r"(?<![\w=.:])(\d{1,2})(?:(?::(\d\d))? ?([ap])\.?m\b|:(\d\d)\b(?!:))", re.I)
_AMOUNT = r"(?:\d{1,3}(?:,\d{3}){1,9}|\d{1,3}(?: 000){1,9}|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30}"
_RANGE = re.compile(r"(?<![\w=-])(\d{1,4})-(\d{1,4})(?![\d-])")
_NUMBER = re.compile(
    rf"(?<![\w=.:/#])(?<!\d-)(?P<minus>(?<![\w.])-|minus |negative )?(?:(?P<currency>\$|usd|eur|gbp) ?)?"
    rf"(?P<amount>{_AMOUNT})(?:st|nd|rd|th)?(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"(?:[ -]?(?:degrees? )?(?P<unit>{'|'.join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))}))?"
    r"(?!\w|[-./:]\d)",
    re.I,
)


def mark_quantities(text: str) -> str:
    """Rewrite each value in ASCII English as a `QUANTITY`, so that `two weeks` and `14 days` are the same word."""
    text = _SPOKEN_YEAR.sub(_spoken_year, _ONE.sub("one ", text.replace("per cent", "percent")))
    text = _TIMES.sub(lambda found: f"{('once', 'twice', 'thrice').index(found[0].lower()) + 1} times", text)
    parts = _NOT_A_NUMBER.split(_SCALE_AFTER_DIGITS.sub("", text.replace("_", " ")))
    text = "".join(part if index % 2 else alpha2digit(part, "en", 0) for index, part in enumerate(parts))
    text = _LARGE_SCALE.sub(lambda found: " " + next(k for k, v in _SCALES.items() if v == int(found[1])), text)
    text = _ISO_DATE.sub(lambda found: f" #date={int(found[2])}/{int(found[3])} #={found[1]} ", text)
    text = _NUMERIC_DATE.sub(_numeric_date, _HALF.sub(r"\1.5", text))
    text = _DECIMAL_COMMA.sub(lambda found: found[0].replace(".", "").replace(",", "."), text)
    text = _TIME.sub(_time, _DATE.sub(_date, text))
    text = _NUMBER.sub(_number, _RANGE.sub(r"\1 to \2", text))
    return re.sub(r"(?<=[a-z] )[IVX]{1,5}\b(?!-)", _roman, text)


def _spoken_year(found: re.Match[str]) -> str:
    return re.sub(r"^(\d\d)[ -](\d\d)\b", r"\1\2", alpha2digit(found[0], "en", 0))


def _date(found: re.Match[str]) -> str:
    return f" #date={_MONTH_NUMBERS[(found[2] or found[3]).lower()]}/{int(found[1] or found[4])} "


def _numeric_date(found: re.Match[str]) -> str:
    """Mark a date such as `03/05/2024`. If either number may be the month, it equals only the same numbers."""
    low, high = sorted((int(found[1]), int(found[3])))
    day = f"{low}/{high}" if high > 12 or low == high else f"{int(found[1])}:{int(found[3])}"
    return f" #date={day} #={found[4]} "


def _time(found: re.Match[str]) -> str:
    hour = int(found[1]) % 12 + 12 * (found[3].lower() == "p") if found[3] else int(found[1])
    return f" #time={hour}:{found[2] or found[4] or '00'} "


def _roman(found: re.Match[str]) -> str:
    return f"#={_ROMAN.index(found[0]) + 2}" if found[0] in _ROMAN else found[0]


def _number(found: re.Match[str]) -> str:
    kind, size = _UNITS.get((found["currency"] or found["unit"] or "").lower(), ("", Decimal(1)))
    if found["currency"] and (found["unit"] or "").lower() == "m":
        size *= _SCALES["million"]
    amount = Decimal(re.sub("[, ]", "", found["amount"])) * _SCALES.get((found["scale"] or "").lower(), 1)
    amount *= -1 if found["minus"] else 1
    if not kind and not found["scale"] and amount != amount.to_integral_value():
        return f" #={amount:f} "  # Version 3.10 is not 3.1.
    return f" #{kind}={(amount * size).normalize():f}" + (f"~{amount.normalize():f} " if kind else " ")
