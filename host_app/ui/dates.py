"""Formats dates and times. A translation sets both the names of the months and the order of the fields."""

import time
from datetime import date

from host_app.domain.translation import tr_in

_MONTHS = (
    tr_in("month before a year", "January"),
    tr_in("month before a year", "February"),
    tr_in("month before a year", "March"),
    tr_in("month before a year", "April"),
    tr_in("month before a year", "May"),
    tr_in("month before a year", "June"),
    tr_in("month before a year", "July"),
    tr_in("month before a year", "August"),
    tr_in("month before a year", "September"),
    tr_in("month before a year", "October"),
    tr_in("month before a year", "November"),
    tr_in("month before a year", "December"),
)
_SHORT_MONTHS = (
    tr_in("short month after a day", "Jan"),
    tr_in("short month after a day", "Feb"),
    tr_in("short month after a day", "Mar"),
    tr_in("short month after a day", "Apr"),
    tr_in("short month after a day", "May"),
    tr_in("short month after a day", "Jun"),
    tr_in("short month after a day", "Jul"),
    tr_in("short month after a day", "Aug"),
    tr_in("short month after a day", "Sep"),
    tr_in("short month after a day", "Oct"),
    tr_in("short month after a day", "Nov"),
    tr_in("short month after a day", "Dec"),
)


def format_month(day: date) -> str:
    """For example, "March 2026"."""
    return tr_in("date format", "{month} {year}", month=_MONTHS[day.month - 1], year=day.year)


def format_timestamp(timestamp: float, today: date) -> str:
    """Returns the local time, such as "09:05" today, "7 Mar 09:05" in this year and "7 Mar 2025" before."""
    when = time.localtime(timestamp)
    clock = tr_in("time format", "{hour:02}:{minute:02}", hour=when.tm_hour, minute=when.tm_min)
    if (when.tm_year, when.tm_mon, when.tm_mday) == (today.year, today.month, today.day):
        return clock
    month = _SHORT_MONTHS[when.tm_mon - 1]
    if when.tm_year != today.year:
        return tr_in("date format", "{day} {month} {year}", day=when.tm_mday, month=month, year=when.tm_year)
    return tr_in("date format", "{day} {month} {time}", day=when.tm_mday, month=month, time=clock)
