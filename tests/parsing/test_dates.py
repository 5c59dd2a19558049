import datetime as dt

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.domain.base import Refusal
from bot.parsing.dates import day_first_of, parse_date
from bot.parsing.text import fold

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
dates = st.dates(dt.date(1990, 1, 1), dt.date(2060, 12, 31))


@pytest.mark.parametrize(
    "text",
    [
        "2023-12-05", "2023/12/5", "20231205", "05.12.2023", "5.12.23", "5-Dec-23", "05DEC2023", "Dec 5th, 2023",
        "Tuesday, December 5, 2023", "5. Dezember 2023", "5 de diciembre de 2023", "2023-12-05T10:30:00Z",
        "2023-12-05 00:00:00", "5th of December 2023",
    ],
)  # fmt: skip
def test_a_date_is_read_however_it_is_spelt(text):
    assert parse_date(text) == dt.date(2023, 12, 5)


def test_figures_that_read_two_ways_need_the_order():
    assert parse_date("3/10/2016", day_first=False) == dt.date(2016, 3, 10)
    assert parse_date("11/27/2017") == dt.date(2017, 11, 27)
    with pytest.raises(Refusal, match="3 April 2026 or 4 March 2026"):
        parse_date("03/04/2026")


@pytest.mark.parametrize("text", ["", "30", "today", "March 2026", "31/02/2026", "2026-13-01", "1/2/3", "x 2026-01-01"])
def test_what_is_not_a_date_never_becomes_one(text):
    with pytest.raises(Refusal, match=r"not a date|empty"):
        parse_date(text)


def test_a_column_shows_its_order_unless_it_disagrees():
    assert day_first_of(["3/10/2016", "", "11/27/2017"]) is False
    assert day_first_of(["3/10/2016", "27/11/2017"]) is True
    assert day_first_of(["3/10/2016", "2017-11-27"]) is None
    assert day_first_of(["27/11/2017", "11/27/2017"]) is None


@quick
@given(dates, st.sampled_from(["en_US", "en_IN", "de", "fr", "nl", "es", "it"]), st.sampled_from(["long", "medium"]))
def test_whatever_a_locale_prints_reads_back(date, locale, length):
    assert parse_date(format_date(date, length, locale=locale)) == date


@quick
@given(dates, st.booleans(), st.sampled_from("/-."), st.sampled_from(["%Y", "%y"]))
def test_figures_read_back_in_their_own_order(date, day_first, separator, year):
    text = date.strftime(separator.join(["%d", "%m", year] if day_first else ["%m", "%d", year]))
    assert parse_date(text, day_first=day_first) == date


@quick
@given(st.text(max_size=20))
def test_folding_keeps_every_character_in_its_place(text):
    assert len(fold(text)) == len(text)
