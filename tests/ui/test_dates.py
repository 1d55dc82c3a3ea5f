from datetime import date, datetime

import pytest

from host_app.domain.conversation import Conversation
from host_app.ui.dates import format_timestamp
from host_app.ui.sidebar.chat_list import Heading, group_by_date

TODAY = date(2026, 3, 10)


@pytest.mark.parametrize(
    ("moment", "expected"),
    [("2026-03-10 09:05", "09:05"), ("2026-01-07 23:00", "7 Jan 23:00"), ("2025-12-10 00:00", "10 Dec 2025")],
)
def test_a_time_has_its_date_unless_that_is_today(moment, expected):
    assert format_timestamp(datetime.fromisoformat(moment).timestamp(), TODAY) == expected


def test_chats_are_grouped_by_recent_days_and_then_by_month():
    days = ["2026-03-11", "2026-03-10", "2026-03-09", "2026-03-04", "2026-03-03", "2026-03-01", "2025-03-01"]
    chats = [Conversation(number, day, datetime.fromisoformat(day).timestamp()) for number, day in enumerate(days)]
    headings = [item.text for item in group_by_date(chats, TODAY) if isinstance(item, Heading)]
    assert headings == ["Today", "Yesterday", "This week", "March 2026", "March 2025"]
