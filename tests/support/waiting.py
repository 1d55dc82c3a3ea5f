"""Waits on a condition, from plain code or from a coroutine."""

import asyncio
import time

PATIENCE = 90
"""In seconds. Only a failing test waits this long, so it can suit the slowest machine."""


def wait(condition, seconds=PATIENCE, pause=0.02, rest=time.sleep):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition did not come true"
        rest(pause)
    return result


async def eventually(condition):
    async with asyncio.timeout(PATIENCE):
        while not (result := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return result
